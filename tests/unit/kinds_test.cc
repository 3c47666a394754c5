#include <gtest/gtest.h>

#include "parser/parser_file.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

struct KindCase {
  std::string_view name;
  std::string_view kind;
};

Parser ParserIncluding(const std::string& part, const std::string& more = "") {
  return ReadParser("name = 'k'\ninclude = ['" + part + "']\n[[rule]]\nmatch = '%{ms:t}'\n" + more,
                    "k.toml", Checking::kCompileNow);
}

std::string Classified(const Parser& parser, Labels labels, Symbol to = key::kKind) {
  for (const Classifier& classifier : parser.classifiers) classifier.Apply(labels);
  return labels.Get(to).str();
}

TEST(Kinds, ComeFromTheTypesOfAnyFramework) {
  const std::vector<KindCase> cases = {
      {"CONV_2D", "conv"},
      {"DEPTHWISE_CONV_2D", "conv"},
      {"Conv2DBackpropFilter", "conv"},
      {"ConvTranspose", "conv"},
      {"FusedConvRelu", "conv"},
      {"Convert", "copy"},
      {"InnerProduct", "fc"},
      {"FULLY_CONNECTED", "fc"},
      {"_FusedMatMul", "fc"},
      {"aten::addmm", "fc"},
      {"volta_sgemm_128x64_nn", "fc"},
      {"FusedBatchNormV3", "bn"},
      {"batch_normalization", "bn"},
      {"SkipLayerNormalization", "norm"},
      {"LlamaRMSNorm", "norm"},
      {"aten::linalg_vector_norm", "reduce"},
      {"aten::normal_", "other"},
      {"aten::max_pool2d_with_indices", "pool"},
      {"aten::_cudnn_rnn_backward", "rnn"},
      {"aten::_scaled_dot_product_flash_attention", "attention"},
      {"LeakyReLU", "activation"},
      {"Softmax", "activation"},
      {"SoftmaxWithLoss", "loss"},
      {"aten::_log_softmax", "loss"},
      {"RESIZE_BILINEAR", "resize"},
      {"BinaryOp", "elementwise"},
      {"Gather", "copy"},
      {"c10d::allgather_", "comm"},
      {"Optimizer.step#SGD.step", "optimizer"},
      {"TfLiteNnapiDelegate", "other"},
  };
  const Parser parser = ParserIncluding("layer-kinds");
  for (const auto& [type, kind] : cases) {
    const Labels labels{{Symbol("_type"), Symbol(type)}, {key::kLayer, Symbol("stem/Relu")}};
    EXPECT_EQ(Classified(parser, labels), kind) << type;
  }
}

TEST(Kinds, ComeFromTheNamesThatPeopleGive) {
  const std::vector<KindCase> cases = {
      {"conv1", "conv"},
      {"conv1_relu", "activation"},
      {"relu_conv1", "activation"},
      {"conv2_block1_1_bn", "bn"},
      {"scale2a_branch1", "bn"},
      {"res2a_branch1", "conv"},
      {"pool1/3x3_s2", "pool"},
      {"pool1/norm1", "norm"},
      {"block/pool_proj", "conv"},
      {"fire2/squeeze1x1", "conv"},
      {"loss3/classifier", "fc"},
      {"prob", "loss"},
      {"data", "data"},
      {"layers.0.input_layernorm", "norm"},
      {"layers.0.self_attn.q_proj", "fc"},
      {"layers.0.self_attn", "attention"},
      {"block/3x3 + block/relu_3x3", "conv"},
      {"block/1x1 + block/relu_1x1 || block/3x3 + block/relu_3x3", "conv"},
      {"/b/pool/MaxPool + /b/conv/Conv", "pool"},
      {"conv1.weight + QuantizeLinear_2 + Conv_3 + Relu_4", "conv"},
      {"conv1 + relu1 input reformatter 0", "reorder"},
      {"Reformatting CopyNode for Input Tensor 0 to Conv_1 + Relu_2", "reorder"},
      {"block/1x1 copy", "copy"},
      {"tvmgen_default_fused_nn_conv2d_add_nn_relu_1", "conv"},
      {"mystery", "other"},
  };
  const Parser parser = ParserIncluding("layer-kinds");
  for (const auto& [name, kind] : cases)
    EXPECT_EQ(Classified(parser, {{key::kLayer, Symbol(name)}}), kind) << name;
}

TEST(Kinds, LeaveOpenAPassThatTheTypeDoesNotTell) {
  const Parser parser = ParserIncluding("kinds");
  const auto pass_of = [&](std::string_view type) {
    return Classified(parser, {{Symbol("_type"), Symbol(type)}}, key::kPass);
  };
  EXPECT_EQ(pass_of("aten::mm"), "");
  EXPECT_EQ(pass_of("AddmmBackward0"), "bwd");
  EXPECT_EQ(pass_of("conv2d_grad"), "bwd");
}

TEST(Kinds, TakeTheWordsOfAUsersFile) {
  const Parser parser = ParserIncluding("layer-kinds", "[words.kind]\nattention = 'tokenmixer'");
  EXPECT_EQ(Classified(parser, {{key::kLayer, Symbol("b1.TokenMixer")}}), "attention");
}

}  // namespace
}  // namespace batchtime
