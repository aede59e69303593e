// What only a shader that uses float64 is given. GLSL has no float64 exp, log or pow.

bool sign_bit(double x) { return unpackDouble2x32(x).y >= 0x80000000u; }

// Between a float32 and the two words of a float64 in a table.
float narrowed(uvec2 words) { return float(packDouble2x32(words)); }
uvec2 widened(float x) { return unpackDouble2x32(double(x)); }

double math_exp(double x) {
    if (!(abs(x) < 708)) return math_exp(float(x));
    precise double exponent = roundEven(x * 1.4426950408889634lf), sum = 1;
    precise double y = x - exponent * 0.693359375lf + exponent * 2.1219444005469057e-4lf;
    for (int n = 13; n > 0; n--) sum = 1 + sum * y * (1.0lf / n);
    return sum * packDouble2x32(uvec2(0, int(exponent) + 1023 << 20));
}

double math_log(double x) {
    if (!(x > 0) || isinf(x)) return x > 0 ? INFINITY : x == 0 ? -INFINITY : NAN;
    uvec2 bits = unpackDouble2x32(x);
    int exponent = int(bits.y) - 0x3FE6A09E >> 20;  // which leaves from 0.71 to 1.41
    precise double rest = packDouble2x32(uvec2(bits.x, int(bits.y) - (exponent << 20)));
    precise double y = (rest - 1) / (rest + 1), sum = 0;
    for (int n = 21; n > 0; n -= 2) sum = 1.0lf / n + sum * (y * y);
    return 2 * y * sum + exponent * 0.6931471805599453lf;
}

double positive_power(double x, double y) { return math_exp(y * math_log(x)); }

uvec2 long_of(double x) {
    if (!(abs(x) < 9223372036854775808.0lf)) return uvec2(0u, 0x80000000u);
    precise double high = floor(abs(x) * 2.3283064365386962890625e-10lf);
    precise double low = abs(x) - high * 4294967296.0lf;
    return with_sign(uvec2(low, high), x < 0);
}
double double_of(uvec2 a) {
    precise double x = double(int(a.y)) * 4294967296.0lf + double(a.x);
    return x;
}
