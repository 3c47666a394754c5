#include <batchtime/batchtime.h>

#include <iostream>

// Prints the milliseconds that the given logs spent in convolutions.
int main(int argc, char** argv) {
  batchtime::Request request;
  request.inputs.assign(argv + 1, argv + argc);
  request.metrics = {"layer_time"};
  request.where = {"kind=conv"};
  batchtime::Style style;
  style.units = {"ms"};
  try {
    std::cout << batchtime::Summarize(request).Value(style) << '\n';
  } catch (const batchtime::Error& error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(error.status());
  }
}
