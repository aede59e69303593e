// Python's meaning for what GLSL leaves undefined, or lets a driver do roughly. This is included
// for each precision, with T as its type, and TERMS for a series.

T minimum(T a, T b) { precise bool keep = a < b; return keep ? a : b; }
T maximum(T a, T b) { precise bool keep = a > b; return keep ? a : b; }

T math_copysign(T x, T y) { return sign_bit(y) ? -abs(x) : abs(x); }
T math_sqrt(T x) { return x < 0 ? T(NAN) : sqrt(x); }
T math_radians(T x) { return x * T(0.017453292519943295lf); }
T math_degrees(T x) { return x * T(57.29577951308232lf); }

// A driver's division can be rough, so the first answer can be a whole `b` out.
T remainder(T a, T b) {
    precise T rest = a - floor(a / b) * b;
    rest += (b > 0 ? rest < 0 : rest > 0) ? b : abs(rest) >= abs(b) ? -b : 0;
    return rest;
}
T quotient(T a, T b) {
    return b == 0 ? a / b : roundEven((a - remainder(a, b)) / b);
}

T math_hypot(T x, T y) {
    precise T size = maximum(abs(x), abs(y)), ratio = minimum(abs(x), abs(y)) / size;
    return size == 0 || isinf(size) ? size : size * sqrt(1 + ratio * ratio);
}

T power(T x, T y) {
    if (y == 0 || y == 1 || y == 2) return y == 0 ? T(1) : y == 1 ? x : x * x;
    if (x < 0 && y != floor(y)) return T(NAN);
    T size = x == 0 ? T(y > 0 ? 0 : INFINITY) : positive_power(abs(x), y);
    return x < 0 && fract(y * T(0.5)) != 0 ? -size : size;
}

T math_tanh(T x) {
    precise T small = math_exp(-2 * abs(x)), size = (1 - small) / (1 + small);
    return abs(x) < T(1e-3) ? x - x * x * x / 3 : math_copysign(size, x);
}

// The sine of x less some half turns, by Taylor's series. GLSL's may be wrong by more than a small
// angle itself. Pi comes in three parts, so that a large angle loses nothing.
T reduced_sin(T x, T half_turns) {
    precise T y = x - half_turns * T(3.140625) - half_turns * T(9.67502593994140625e-4lf), sum = 1;
    y -= half_turns * T(1.5099579909783764e-7lf);
    for (int n = 2 * TERMS; n > 0; n -= 2) sum = 1 - sum * (y * y) * (T(1) / (n * (n + 1)));
    return y * sum;
}
T math_sin(T x) {
    T half_turns = roundEven(x * T(0.3183098861837907lf)), size = reduced_sin(x, half_turns);
    return fract(half_turns * T(0.5)) == 0 ? size : -size;
}
T math_cos(T x) {
    T half_turns = floor(x * T(0.3183098861837907lf)), size = reduced_sin(x, half_turns + T(0.5));
    return fract(half_turns * T(0.5)) == 0 ? -size : size;
}
T math_tan(T x) { return math_sin(x) / math_cos(x); }

// GLSL's arctangent is a guess, which one step of Newton's method refines.
T math_atan2(T y, T x) {
    T size = maximum(abs(x), abs(y));
    precise T up = isinf(y) ? T(1) : abs(y) / size, across = isinf(x) ? sign(x) : x / size;
    if (y == 0) return math_copysign(T(sign_bit(x) ? 3.141592653589793lf : 0), y);
    T guess = T(atan(float(up), float(across))), s = math_sin(guess), c = math_cos(guess);
    precise T angle = guess + (up * c - across * s) / (across * c + up * s);
    return math_copysign(angle, y);
}
T math_atan(T x) { return math_atan2(x, T(1)); }
// Of a right triangle whose hypotenuse is 1.
T other_leg(T x) { precise T square = (1 - x) * (1 + x); return math_sqrt(square); }
T math_asin(T x) { return math_atan2(x, other_leg(x)); }
T math_acos(T x) { return math_atan2(other_leg(x), x); }
