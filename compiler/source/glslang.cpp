#include "compiler/source/glslang.h"

#define ENABLE_HLSL
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spirv-tools/optimizer.hpp>

#include <cstring>
#include <exception>
#include <string>
#include <vector>

namespace {

constexpr int default_glsl_version = 450;

class JobIncluder : public glslang::TShader::Includer {
  public:
    explicit JobIncluder(const sl_glslang_job &wanted) : job(wanted) {
    }

    /* glslang asks here for "quoted" names too, since includeLocal finds nothing. */
    IncludeResult *includeSystem(const char *header, const char *, size_t depth) override {
        sl_glslang_string found = job.include(job.context, header, depth);
        return found.text ? new IncludeResult(found.name, found.text, strlen(found.text), nullptr)
                          : nullptr;
    }

    void releaseInclude(IncludeResult *result) override {
        delete result;
    }

  private:
    const sl_glslang_job &job;
};

EShLanguage language_of(sl_stage stage) {
    switch (stage) {
    case SL_STAGE_VERTEX:
        return EShLangVertex;
    case SL_STAGE_TESSELLATION_CONTROL:
        return EShLangTessControl;
    case SL_STAGE_TESSELLATION_EVALUATION:
        return EShLangTessEvaluation;
    case SL_STAGE_GEOMETRY:
        return EShLangGeometry;
    case SL_STAGE_TASK:
        return EShLangTask;
    case SL_STAGE_MESH:
        return EShLangMesh;
    case SL_STAGE_COMPUTE:
        return EShLangCompute;
    default:
        return EShLangFragment;
    }
}

glslang::EShTargetClientVersion client_of(uint32_t spirv_version) {
    return spirv_version >= glslang::EShTargetSpv_1_6   ? glslang::EShTargetVulkan_1_3
           : spirv_version >= glslang::EShTargetSpv_1_5 ? glslang::EShTargetVulkan_1_2
           : spirv_version >= glslang::EShTargetSpv_1_1 ? glslang::EShTargetVulkan_1_1
                                                        : glslang::EShTargetVulkan_1_0;
}

/* Newer releases demote instead unless told, which needs a feature that the app may lack. The
 * second form is for those that have no such setting. */
template <typename Shader>
auto end_at_discard(Shader &shader, int) -> decltype(shader.setDiscardIsTerminate(true)) {
    shader.setDiscardIsTerminate(true);
}

template <typename Shader> void end_at_discard(Shader &, long) {
}

/* A TShader set up for a job, with the arrays that it points to. */
struct Shader : glslang::TShader {
    explicit Shader(const sl_glslang_job &job) : TShader(language_of(job.stage)), includer(job) {
        for (size_t i = 0; i < job.string_count; i++) {
            names.push_back(job.strings[i].name);
            texts.push_back(job.strings[i].text);
        }
        setStringsWithLengthsAndNames(texts.data(), nullptr, names.data(), int(texts.size()));
        setEnvInput(job.hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, getStage(),
                    glslang::EShClientVulkan, 100);
        setEnvClient(glslang::EShClientVulkan, client_of(job.spirv_version));
        setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetLanguageVersion(job.spirv_version));
        setEntryPoint(job.entry);
        setAutoMapBindings(job.hlsl || job.relaxed);
        setAutoMapLocations(job.hlsl || job.relaxed);
        if (job.relaxed) {
            setEnvInputVulkanRulesRelaxed();
        }
        if (job.hlsl) {
            setHlslIoMapping(true);
            messages = EShMessages(messages | EShMsgReadHlsl | EShMsgHlslOffsets);
        } else {
            setSourceEntryPoint("main");
            end_at_discard<TShader>(*this, 0);
        }
    }

    std::vector<const char *> names;
    std::vector<const char *> texts;
    JobIncluder includer;
    EShMessages messages = EShMessages(EShMsgSpvRules | EShMsgVulkanRules);
};

sl_spirv copy_words(sl_arena *arena, const std::vector<uint32_t> &words) {
    void *copy = sl_arena_copy(arena, words.data(), words.size() * sizeof(uint32_t));
    return {static_cast<const uint32_t *>(copy), words.size()};
}

bool generate(const glslang::TIntermediate &tree, std::vector<uint32_t> &words, std::string &log) {
    glslang::SpvOptions options;
    options.generateDebugInfo = true;
    options.disableOptimizer = true;
    spv::SpvBuildLogger logger;
    glslang::GlslangToSpv(tree, words, &logger, &options);
    std::string said = logger.getAllMessages();
    if (said.find("error: ") == std::string::npos &&
        said.find("Missing functionality") == std::string::npos) {
        return true;
    }
    log += "ERROR: " + said;
    return false;
}

bool compile(const sl_glslang_job &job, std::vector<uint32_t> &words, std::string &log) {
    Shader shader(job);
    bool parsed = shader.parse(GetDefaultResources(), default_glsl_version, false, shader.messages,
                               shader.includer);
    log = shader.getInfoLog();
    if (!parsed) {
        return false;
    }
    glslang::TProgram program;
    program.addShader(&shader);
    bool linked = program.link(shader.messages) && program.mapIO();
    log += program.getInfoLog();
    return linked && generate(*program.getIntermediate(shader.getStage()), words, log);
}

/* Runs `work(log)` with glslang ready, and turns an exception into a message. */
template <typename Work> bool guarded(sl_arena *arena, const char **log, Work work) {
    try {
        static const bool ready = glslang::InitializeProcess();
        std::string said;
        bool done = ready && work(said);
        *log = sl_string_copy(arena, said.c_str());
        return done;
    } catch (const std::exception &exception) {
        *log = sl_format(arena, "ERROR: the compiler gave up: %s", exception.what());
        return false;
    }
}

} // namespace

bool sl_glslang_preprocess(sl_arena *arena, const sl_glslang_job *job, const char **text,
                           const char **log) {
    return guarded(arena, log, [&](std::string &said) {
        Shader shader(*job);
        std::string output;
        bool done = shader.preprocess(GetDefaultResources(), default_glsl_version, ENoProfile,
                                      false, false, shader.messages, &output, shader.includer);
        said = shader.getInfoLog();
        *text = sl_string_copy(arena, output.c_str());
        return done;
    });
}

bool sl_glslang_compile(sl_arena *arena, const sl_glslang_job *job, sl_spirv *spirv,
                        const char **log) {
    return guarded(arena, log, [&](std::string &said) {
        std::vector<uint32_t> words;
        bool done = compile(*job, words, said);
        *spirv = copy_words(arena, words);
        return done;
    });
}

bool sl_glslang_legalise(sl_arena *arena, sl_spirv *spirv) {
    const char *log = nullptr;
    return guarded(arena, &log, [&](std::string &) {
        spvtools::Optimizer optimiser(SPV_ENV_UNIVERSAL_1_6);
        optimiser.SetMessageConsumer([](auto, auto, const auto &, auto) {});
        optimiser.RegisterLegalizationPasses();
        optimiser.RegisterPass(spvtools::CreateRedundantLineInfoElimPass());
        spvtools::OptimizerOptions options;
        options.set_run_validator(false);
        options.set_preserve_spec_constants(true);
        std::vector<uint32_t> words;
        if (!optimiser.Run(spirv->words, spirv->count, &words, options)) {
            return false;
        }
        *spirv = copy_words(arena, words);
        return true;
    });
}
