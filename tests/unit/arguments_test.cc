#include "batchtime/arguments.h"

#include <gtest/gtest.h>

#include "batchtime/error.h"

namespace batchtime {
namespace {

bool AcceptsOptions(const std::string& line) {
  try {
    ParseArguments(line);
    return true;
  } catch (const Error&) {
    return false;
  }
}

TEST(Arguments, RefusesAFileNameThatPromisesAnotherFormat) {
  for (const char* line :
       {"-o a.png", "-o A.XLSX", "-o a.csv.gz", "-f csv -o a.csv.zst", "-o a.yaml",
        "--save a.json.gz", "extract -o a.parquet", "parsers new -o a.pdf"})
    EXPECT_FALSE(AcceptsOptions(line)) << line;
  for (const char* line : {"-o a.txt", "-o report", "-o run.3", "-o tmp.Xa81", "-o a.gz/b.csv",
                           "-f json -o a.yaml", "parsers new -o a.toml", "--save a.summary"})
    EXPECT_TRUE(AcceptsOptions(line)) << line;
}

TEST(Arguments, RefusesASecondValueThatItWouldDrop) {
  for (const char* line : {"--pivot a --pivot b", "--batch-marker a --batch-marker b",
                           "-o a.csv -o b.html", "--files-from a --files-from b"})
    EXPECT_FALSE(AcceptsOptions(line)) << line;
  EXPECT_EQ(ParseArguments("-f csv -f json").style.format, Format::kJson);
}

TEST(Arguments, KeepsQuotedBlanksInOneWord) {
  EXPECT_EQ(ParseArguments(R"(--where name='a b' --where "it's=1")").request.where,
            (std::vector<std::string>{"name=a b", "it's=1"}));
}

}  // namespace
}  // namespace batchtime
