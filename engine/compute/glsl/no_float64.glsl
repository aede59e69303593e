// What only a shader that uses no float64 is given.

// Between a float32 and the two words of a float64 in a table. What is too small becomes 0.
float narrowed(uvec2 words) {
    int exponent = int(words.y >> 20 & 0x7FFu) - 896;
    uint size = (uint(exponent) << 23 | (words.y & 0xFFFFFu) << 3 | words.x >> 29) + (words.x >> 28 & 1u);
    return uintBitsToFloat(words.y & 0x80000000u | (exponent <= 0 ? 0u : exponent > 254 ? 0x7F800000u : size));
}
uvec2 widened(float x) {
    uint bits = floatBitsToUint(x), size = bits & 0x7FFFFFFFu;
    uint high = (size >> 3) + (size < 0x7F800000u ? 0x38000000u : 0x70000000u);
    return size < 0x800000u ? uvec2(0u) : uvec2(bits << 29, bits & 0x80000000u | high);
}
