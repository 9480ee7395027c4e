Texture2D albedo;
SamplerState linear_sampler;
cbuffer Light { float3 direction; min16float power; };

float4 main(float2 uv : TEXCOORD0, out float depth : SV_Depth) : SV_Target {
    float4 colour = albedo.Sample(linear_sampler, uv);
    [unroll] for (int i = 0; i < 3; i++) colour[i] *= saturate(dot(colour.xyz, direction)) * power;
    clip(colour.a - 0.5);
    depth = frac(uv.x);
    return colour;
}
