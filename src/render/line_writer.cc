#include "render/line_writer.h"

#include <algorithm>
#include <vector>

#include "base/pipeline.h"

namespace batchtime {

void WriteLines(const Grid& grid, const Outlet& outlet, const AppendLine& append) {
  constexpr std::size_t kCellsInBlock = 16384;
  const std::size_t lines_in_block =
      1 + kCellsInBlock / (grid.label_columns.size() + grid.figure_columns.size() + 1);
  struct alignas(64) Block {  // Threads share no cache line.
    std::size_t first = 0;
    std::size_t end = 0;
    std::string text;
  };
  std::vector<Block> blocks(kSlotsPerThread * outlet.threads);
  std::size_t next = 0;

  Pipeline pipeline;
  pipeline.read = [&](std::size_t slot) {
    blocks[slot].first = next;
    blocks[slot].end = next = std::min(next + lines_in_block, grid.size());
    return blocks[slot].first < next;
  };
  pipeline.ended = [&] { return next == grid.size(); };
  const auto format = [&](std::size_t slot, std::size_t /*thread*/) {
    Block& block = blocks[slot];
    block.text.clear();
    Grid::Line room;
    for (std::size_t i = block.first; i < block.end; ++i)
      append(block.text, grid.LineAt(i, room), i);
  };
  const auto write = [&](std::size_t slot, std::size_t /*thread*/) {
    outlet.write(blocks[slot].text);
  };
  pipeline.stages = {{Pipeline::Order::kAny, format}, {Pipeline::Order::kAsRead, write}};
  RunPipeline(pipeline, outlet.threads);
}

}  // namespace batchtime
