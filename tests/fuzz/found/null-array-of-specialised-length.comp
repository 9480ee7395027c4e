#version 450
#extension GL_EXT_null_initializer : require
layout(constant_id = 0) const int length = 3;
shared float sums[length] = {};
layout(binding = 0) buffer Out { float result; };
void main() { result = sums[1]; }
