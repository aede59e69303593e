// Python's meaning for integer arithmetic. A uvec2 holds a 64-bit integer, low half first.

int quotient(int a, int b) {
    if (b == 0) return 0;
    uint top = uint(abs(a)), bottom = uint(abs(b));
    return (a < 0) == (b < 0) ? int(top / bottom) : -int((top + bottom - 1u) / bottom);
}
int remainder(int a, int b) { return b == 0 ? 0 : a - quotient(a, b) * b; }

uvec2 long_add(uvec2 a, uvec2 b) { return a + b + uvec2(0u, a.x + b.x < a.x); }
uvec2 long_sub(uvec2 a, uvec2 b) { return a - b - uvec2(0u, a.x < b.x); }
uvec2 long_mult(uvec2 a, uvec2 b) {
    uint high, low;
    umulExtended(a.x, b.x, high, low);
    return uvec2(low, high + a.x * b.y + a.y * b.x);
}
uvec2 long_lshift(uvec2 a, uvec2 count) {
    uint n = count.x & 31u;
    if ((count.x & 32u) != 0u) return uvec2(0u, a.x << n);
    return uvec2(a.x << n, a.y << n | a.x >> 1 >> 31u - n);
}
uvec2 long_rshift(uvec2 a, uvec2 count) {
    uint n = count.x & 31u;
    if ((count.x & 32u) != 0u) return uvec2(int(a.y) >> n, int(a.y) >> 31);
    return uvec2(a.x >> n | a.y << 1 << 31u - n, int(a.y) >> n);
}

// Negative, zero or positive, as a - b is.
int long_compare(uvec2 a, uvec2 b) {
    return a.y != b.y ? (int(a.y) < int(b.y) ? -1 : 1) : int(a.x > b.x) - int(a.x < b.x);
}
uvec2 long_minimum(uvec2 a, uvec2 b) { return long_compare(a, b) < 0 ? a : b; }
uvec2 long_maximum(uvec2 a, uvec2 b) { return long_compare(a, b) > 0 ? a : b; }
uvec2 with_sign(uvec2 size, bool is_negative) {
    return is_negative ? long_sub(uvec2(0u), size) : size;
}
uvec2 long_abs(uvec2 a) { return with_sign(a, int(a.y) < 0); }

// Long division, a bit at a time, unless both fit 32 bits.
uvec2 long_floordiv(uvec2 a, uvec2 b) {
    if (b == uvec2(0u)) return b;
    uvec2 top = long_abs(a), bottom = long_abs(b), result = uvec2(0u), rest = uvec2(0u);
    if (top.y == 0u && bottom.y == 0u) {
        result.x = top.x / bottom.x, rest.x = top.x % bottom.x;
    } else for (uint bit = 64u; bit-- > 0u;) {
        rest = long_add(rest, rest) | uvec2(long_rshift(top, uvec2(bit, 0u)).x & 1u, 0u);
        bool fits = rest.y != bottom.y ? rest.y > bottom.y : rest.x >= bottom.x;
        result = long_add(result, result) | uvec2(fits, 0u);
        rest = fits ? long_sub(rest, bottom) : rest;
    }
    bool is_negative = int(a.y ^ b.y) < 0;
    return with_sign(long_add(result, uvec2(is_negative && rest != uvec2(0u), 0u)), is_negative);
}
uvec2 long_mod(uvec2 a, uvec2 b) {
    return b == uvec2(0u) ? b : long_sub(a, long_mult(long_floordiv(a, b), b));
}

uvec2 long_of(int a) { return uvec2(a, a >> 31); }
