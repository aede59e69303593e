// The float32 functions that cannot share their code with the wider ones. GLSL leaves each
// undefined outside its domain.

#define NAN uintBitsToFloat(0x7FC00000u)
#define INFINITY uintBitsToFloat(0x7F800000u)
#define MINUS_ZERO uintBitsToFloat(gl_NumWorkGroups.y << 31)  // a constant would be taken for 0

bool sign_bit(float x) { return floatBitsToInt(x) < 0; }
float math_exp(float x) { return x > 88.72 ? INFINITY : exp(x); }
float math_log(float x) { return x > 0 ? log(x) : x == 0 ? -INFINITY : NAN; }
float positive_power(float x, float y) { return pow(x, y); }
