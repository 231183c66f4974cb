#include <sched.h>

#include "store/model_file.h"
#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

using Cores = PlantFixture;

std::string on_one_core(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"/usr/bin/taskset", "--cpu-list", std::to_string(sched_getcpu()), EIGENWATCH_BINARY});
  return execute(arguments).out;
}

TEST_F(Cores, ALogOfManyChunksGivesTheSameResultsOnOneCore) {
  write("long.csv", to_csv(troubled().replicate(12, 1)));
  const std::string scores = succeed("replay long.csv --model pump-1.model.json --scores -");
  EXPECT_EQ(std::ranges::count(scores, '\n'), 1 + 12 * troubled().rows());
  EXPECT_TRUE(scores == on_one_core({"replay", "long.csv", "--model", "pump-1.model.json", "--scores", "-"}));
  EXPECT_TRUE(succeed("convert long.csv") == on_one_core({"convert", "long.csv"}));
}

TEST_F(Cores, AStreamTooLongToHoldGivesTheSameModelOnAnyThreads) {
  const Rows rows = gaussian(1, 6000, 4) * gaussian(2, 4, 48) + 0.1 * gaussian(3, 6000, 48);
  const StoredModel alone = encode_model(train(rows, {.sample_rows = 1024}));
  EXPECT_EQ(alone.model->rows(), 6000);
  EXPECT_TRUE(encode_model(train(rows, {.threads = 3, .sample_rows = 1024})).text == alone.text);
}

}  // namespace
}  // namespace eigenwatch::test
