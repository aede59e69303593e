// Python's meaning for what differs between float32 and float64. GLSL leaves each function
// undefined outside its domain, and has no float64 exp, log or pow.

#define NAN uintBitsToFloat(0x7FC00000u)
#define INFINITY uintBitsToFloat(0x7F800000u)
#define MINUS_ZERO uintBitsToFloat(gl_NumWorkGroups.y << 31)  // a constant would be taken for 0

bool has_minus(float x) { return floatBitsToInt(x) < 0; }
bool has_minus(double x) { return unpackDouble2x32(x).y >= 0x80000000u; }

float math_exp(float x) { return x > 88.72 ? INFINITY : exp(x); }
double math_exp(double x) {
    if (!(abs(x) < 708)) return math_exp(float(x));
    precise double doublings = roundEven(x * 1.4426950408889634lf), sum = 1;
    precise double y = x - doublings * 0.693359375lf + doublings * 2.1219444005469057e-4lf;
    for (int n = 13; n > 0; n--) sum = 1 + sum * y * (1.0lf / n);
    return sum * packDouble2x32(uvec2(0, int(doublings) + 1023 << 20));
}

float math_log(float x) { return x > 0 ? log(x) : x == 0 ? -INFINITY : NAN; }
double math_log(double x) {
    if (!(x > 0) || isinf(x)) return x > 0 ? INFINITY : x == 0 ? -INFINITY : NAN;
    uvec2 bits = unpackDouble2x32(x);
    int doublings = int(bits.y) - 0x3FE6A09E >> 20;  // which leaves from 0.71 to 1.41
    precise double rest = packDouble2x32(uvec2(bits.x, int(bits.y) - (doublings << 20)));
    precise double y = (rest - 1) / (rest + 1), sum = 0;
    for (int n = 21; n > 0; n -= 2) sum = 1.0lf / n + sum * (y * y);
    return 2 * y * sum + doublings * 0.6931471805599453lf;
}

float positive_power(float x, float y) { return pow(x, y); }
double positive_power(double x, double y) { return math_exp(y * math_log(x)); }

// A driver's division can be rough, so the first answer can be a whole `b` out.
double remainder(double a, double b) {
    precise double left = a - floor(a / b) * b;
    left += (b > 0 ? left < 0 : left > 0) ? b : abs(left) >= abs(b) ? -b : 0;
    return left;
}
double quotient(double a, double b) { return b == 0 ? a / b : roundEven((a - remainder(a, b)) / b); }
float remainder(float a, float b) { return float(remainder(double(a), double(b))); }
float quotient(float a, float b) { return float(quotient(double(a), double(b))); }
