#include "unit/table_cases.h"

namespace batchtime {
namespace {

TEST(Csv, FindsItsHeader) {
  ExpectTableCases(
      "-p csv -m time",
      {{"a first run that failed", "model,time_s\na,OOM\nb,2\n", "", "2", "no number"},
       {"most runs failed", "model,time_s\na,failed\nb,timeout\nc,N/A\nd,2\n", "", "2",
        "no number"},
       {"a word of its own for that", "model,time\na,diverged\nb,2\nc,3\n", "", "5", "no number"},
       {"a title as wide as the table", "Report,Tuesday\nmodel,time_s\na,1\n", "", "1"},
       {"another unit", "name,time_s\na,1\nname,time_ms\nb,500\n", "", "1.5"},
       {"another order and width", "name,time_s\na,1\ntime_ms,name,n\n500,b,7\n", "", "1.5"},
       {"a note among the rows", "name,n,time_s\na,1,1\nsee,below\nb,1,2\n", "", "3"},
       {"an unnamed last cell", "name,time_s\na,1.5,9.5\nb,2.5,9.5\n", "", "4"},
       {"the row names of R", "\"name\",\"time\"\n\"1\",\"a\",3\n\"2\",\"b\",4\n", "", "7"},
       {"a row that is too long", "name,time\na,1\nb,2,3\n", "", "1",
        "text:3: left out a row that does not fit its header, since it has 3 cells"},
       {"unquoted decimal commas", "name,time\na,1,5\nb,2,5\n", "", "it has 3 cells"}});
}

TEST(Csv, KeepsSummariesApart) {
  ExpectTableCases(
      "-p csv -m time --where phase!=total",
      {{"in the second column", "id,name,time\n1,a,1\n2,b,6\n,Total,7\n", "", "7"},
       {"in a column of numbers", "id,time\n1,1\n2,6\nTOTAL,7\n", "", "7"},
       {"with more words", "name,time\na,1\nTotal time (s),7\nb,6\ntrain total,7\n", "", "7"},
       {"statistics", "name,time\na,1\nb,6\nSum,7\nAverage,3.5\nMax,6\n", "", "7"},
       {"beside a phase", "phase,name,time\ntrain,a,1\ntrain,Total,1\n", "", "1"},
       {"operators named like them", "op,time\nConv,5\nRelu,1\nSum,2\nMean,1\n", "", "9"},
       {"a type beside a name", "name,type,time\na,Conv,1\nb,Conv,1\nc,Sum,2\n", "", "4"},
       {"names that only start alike", "name,time\ntotal_loss,1\naverage_pool,2\n", "", "3"}});
}

TEST(Csv, ReadsUnits) {
  ExpectTableCases("-p csv",
                   {{"a column of them", "name,real_time,time_unit\na,1000,ns\nb,2,ms\n",
                     "-m real_time", "0.002001"},
                    {"only for their column", "n,size,time,time_unit\na,8,1,ms\n", "-m size", "8"},
                    {"not for counts", "name,calls,value,unit\na,3,1,ms\n", "-m calls", "3"},
                    {"a column named value", "name,value,unit\na,1,ms\nb,2,s\n", "", "2.001"},
                    {"in capitals", "Name,DurationNs\na,1500\n", "-m duration --unit us", "1.5"},
                    {"after a slash", "name,time/ms\na,250\n", "-m time", "0.25"},
                    {"a minimum is no minute", "name,time_min\na,2\n", "-m time_min", "2"},
                    {"a rate is no time", "name,tok_s\na,2\n", "-m tok_s --unit ms", "ms"},
                    {"in the cells", "name,time\na,1min 3s\nb,1-00:00:00\n", "-m time", "86463"},
                    {"a metric that is also filtered", "size,t\n50,1\n100,2\n200,3\n",
                     "-m size --where size>=100", "300"}});
}

TEST(Csv, NamesTheLimitOfColumns) {
  std::string header = "c";
  for (int i = 0; i < 4096; ++i) header += ",c";
  ExpectTableCases("-p csv",
                   {{"", header + "\n1\n", "", "text:1: the header has more than the limit"}});
}

}  // namespace
}  // namespace batchtime
