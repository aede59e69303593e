// Python's meaning for what GLSL leaves undefined, leaves out, or lets a driver do roughly.

#define LIMITS(T) \
    T lesser(T a, T b) { precise bool keep = a < b; return keep ? a : b; } \
    T greater(T a, T b) { precise bool keep = a > b; return keep ? a : b; }
#define VECTOR_LIMITS(T) \
    T lesser(T a, T b) { return T(lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)); } \
    T greater(T a, T b) { return T(greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)); }
LIMITS(int)
LIMITS(float)
LIMITS(double)
VECTOR_LIMITS(vec3)
VECTOR_LIMITS(dvec3)

int quotient(int a, int b) {
    if (b == 0) return 0;
    uint top = uint(abs(a)), bottom = uint(abs(b));
    return (a < 0) == (b < 0) ? int(top / bottom) : -int((top + bottom - 1u) / bottom);
}
int remainder(int a, int b) { return b == 0 ? 0 : a - quotient(a, b) * b; }

// GLSL has no float64 exp, log or pow, so those have float32's precision. Its sine may be wrong
// by more than a small angle itself, so that is a series, and the inverses are refined with it.
#define REALS(T, TERMS, PI) \
    T quotient(T a, T b) { return floor(a / b); } \
    T remainder(T a, T b) { return a - floor(a / b) * b; } \
    T power(T x, T y) { \
        if (y == 0 || y == 1 || y == 2) return y == 0 ? T(1) : y == 1 ? x : x * x; \
        T size = x == 0 ? (y > 0 ? T(0) : 1 / abs(x)) : T(pow(float(abs(x)), float(y))); \
        return x < 0 && remainder(y, T(2)) == 1 ? -size : size; \
    } \
    T math_exp(T x) { return T(exp(float(x))); } \
    T math_log(T x) { return T(log(float(x))); } \
    T math_tanh(T x) { return T(tanh(clamp(float(x), -20.0, 20.0))); } \
    T math_hypot(T x, T y) { return sqrt(x * x + y * y); } \
    T math_radians(T x) { return x * (PI / 180); } \
    T math_degrees(T x) { return x * (180 / PI); } \
    T math_sin(T x) { \
        T halves = roundEven(x * (1 / PI)), y = x - halves * PI, sum = 1; \
        for (int n = 2 * TERMS; n > 0; n -= 2) sum = 1 - sum * (y * y) * (T(1) / (n * (n + 1))); \
        return fract(halves * T(0.5)) == 0 ? y * sum : -y * sum; \
    } \
    T math_cos(T x) { return math_sin(PI / 2 - abs(x)); } \
    T math_tan(T x) { return math_sin(x) / math_cos(x); } \
    T math_atan2(T y, T x) { \
        T size = max(abs(x), abs(y)); \
        if (size == 0) return T(0); \
        T guess = T(atan(float(y / size), float(x / size))); \
        T s = math_sin(guess), c = math_cos(guess); \
        return guess + (y * c - x * s) / (x * c + y * s); \
    } \
    T math_atan(T x) { return math_atan2(x, T(1)); } \
    T math_asin(T x) { return math_atan2(x, sqrt((1 - x) * (1 + x))); } \
    T math_acos(T x) { return math_atan2(sqrt((1 - x) * (1 + x)), x); }
REALS(float, 6, 3.14159265)
REALS(double, 9, 3.141592653589793lf)

float math_copysign(float x, float y) { return floatBitsToInt(y) < 0 ? -abs(x) : abs(x); }
double math_copysign(double x, double y) {
    return unpackDouble2x32(y).y >= 0x80000000u ? -abs(x) : abs(x);
}
