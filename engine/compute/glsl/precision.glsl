// The float functions that need separate code for float32 and float64. GLSL leaves each undefined
// outside its domain, and has no float64 exp, log or pow.

#define NAN uintBitsToFloat(0x7FC00000u)
#define INFINITY uintBitsToFloat(0x7F800000u)
#define MINUS_ZERO uintBitsToFloat(gl_NumWorkGroups.y << 31)  // a constant would be taken for 0

bool sign_bit(float x) { return floatBitsToInt(x) < 0; }
bool sign_bit(double x) { return unpackDouble2x32(x).y >= 0x80000000u; }

float math_exp(float x) { return x > 88.72 ? INFINITY : exp(x); }
double math_exp(double x) {
    if (!(abs(x) < 708)) return math_exp(float(x));
    precise double exponent = roundEven(x * 1.4426950408889634lf), sum = 1;
    precise double y = x - exponent * 0.693359375lf + exponent * 2.1219444005469057e-4lf;
    for (int n = 13; n > 0; n--) sum = 1 + sum * y * (1.0lf / n);
    return sum * packDouble2x32(uvec2(0, int(exponent) + 1023 << 20));
}

float math_log(float x) { return x > 0 ? log(x) : x == 0 ? -INFINITY : NAN; }
double math_log(double x) {
    if (!(x > 0) || isinf(x)) return x > 0 ? INFINITY : x == 0 ? -INFINITY : NAN;
    uvec2 bits = unpackDouble2x32(x);
    int exponent = int(bits.y) - 0x3FE6A09E >> 20;  // which leaves from 0.71 to 1.41
    precise double rest = packDouble2x32(uvec2(bits.x, int(bits.y) - (exponent << 20)));
    precise double y = (rest - 1) / (rest + 1), sum = 0;
    for (int n = 21; n > 0; n -= 2) sum = 1.0lf / n + sum * (y * y);
    return 2 * y * sum + exponent * 0.6931471805599453lf;
}

float positive_power(float x, float y) { return pow(x, y); }
double positive_power(double x, double y) { return math_exp(y * math_log(x)); }

// A driver's division can be rough, so the first answer can be a whole `b` out.
double remainder(double a, double b) {
    precise double rest = a - floor(a / b) * b;
    rest += (b > 0 ? rest < 0 : rest > 0) ? b : abs(rest) >= abs(b) ? -b : 0;
    return rest;
}
double quotient(double a, double b) {
    return b == 0 ? a / b : roundEven((a - remainder(a, b)) / b);
}
float remainder(float a, float b) { return float(remainder(double(a), double(b))); }
float quotient(float a, float b) { return float(quotient(double(a), double(b))); }
