// Python's meaning for whole numbers. A uvec2 holds one of 64 bits, low half first.

int minimum(int a, int b) { return min(a, b); }
int maximum(int a, int b) { return max(a, b); }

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
uvec2 long_lshift(uvec2 a, uvec2 places) {
    uint n = places.x & 31u;
    if ((places.x & 32u) != 0u) return uvec2(0u, a.x << n);
    return uvec2(a.x << n, a.y << n | a.x >> 1 >> 31u - n);
}
uvec2 long_rshift(uvec2 a, uvec2 places) {
    uint n = places.x & 31u;
    if ((places.x & 32u) != 0u) return uvec2(int(a.y) >> n, int(a.y) >> 31);
    return uvec2(a.x >> n | a.y << 1 << 31u - n, int(a.y) >> n);
}

// Its sign is that of a - b.
int long_order(uvec2 a, uvec2 b) {
    return a.y != b.y ? (int(a.y) < int(b.y) ? -1 : 1) : int(a.x > b.x) - int(a.x < b.x);
}
uvec2 minimum(uvec2 a, uvec2 b) { return long_order(a, b) < 0 ? a : b; }
uvec2 maximum(uvec2 a, uvec2 b) { return long_order(a, b) > 0 ? a : b; }
uvec2 signed_as(uvec2 size, bool is_negative) {
    return is_negative ? long_sub(uvec2(0u), size) : size;
}
uvec2 long_abs(uvec2 a) { return signed_as(a, int(a.y) < 0); }

uvec2 long_floordiv(uvec2 a, uvec2 b) {
    if (b == uvec2(0u)) return b;
    uvec2 top = long_abs(a), bottom = long_abs(b), whole = uvec2(0u), left = uvec2(0u);
    if (top.y == 0u && bottom.y == 0u) {
        whole.x = top.x / bottom.x, left.x = top.x % bottom.x;
    } else for (uint bit = 64u; bit-- > 0u;) {
        left = long_add(left, left) | uvec2(long_rshift(top, uvec2(bit, 0u)).x & 1u, 0u);
        bool fits = left.y != bottom.y ? left.y > bottom.y : left.x >= bottom.x;
        whole = long_add(whole, whole) | uvec2(fits, 0u);
        left = fits ? long_sub(left, bottom) : left;
    }
    bool is_negative = int(a.y ^ b.y) < 0;
    return signed_as(long_add(whole, uvec2(is_negative && left != uvec2(0u), 0u)), is_negative);
}
uvec2 long_mod(uvec2 a, uvec2 b) {
    return b == uvec2(0u) ? b : long_sub(a, long_mult(long_floordiv(a, b), b));
}

uvec2 long_of(int a) { return uvec2(a, a >> 31); }
uvec2 long_of(double x) {
    if (!(abs(x) < 9223372036854775808.0lf)) return uvec2(0u, 0x80000000u);
    precise double high = floor(abs(x) * 2.3283064365386962890625e-10lf);
    precise double low = abs(x) - high * 4294967296.0lf;
    return signed_as(uvec2(low, high), x < 0);
}
double double_of(uvec2 a) {
    precise double x = double(int(a.y)) * 4294967296.0lf + double(a.x);
    return x;
}
