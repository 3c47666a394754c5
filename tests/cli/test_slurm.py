"""batchtime-slurm, with a stand-in for sbatch that runs each task at once, in the folder of --chdir."""

from harness import Case

SBATCH = r"""#!/usr/bin/env bash
echo "$*" >>"$(dirname "$0")/calls"
script=$(cat) last=0 answer=7
for option; do
  case $option in
    --array=*) last=${option#*-*-*-} last=${last%\%*} ;;
    --chdir=*) cd "${option#*=}" ;;
    --clusters=*) answer="7;${option##*[=,]}" ;;
    --output=*) output=${option#*=} ;;
    --quiet) answer= ;;
  esac
done
((last < 100)) || exit 1
for ((task = 0; task <= last; task++)); do SLURM_ARRAY_TASK_ID=$task bash -c "$script" >"${output/\%a/$task}"; done
echo "$answer"
"""


class Slurm(Case):
    def setUp(self):
        super().setUp()
        self.write("bin/sbatch", SBATCH)
        (self.folder / "bin/sbatch").chmod(0o755)
        for seconds in 1, 2, 4:
            self.write(f"logs/{seconds}.log", f"load {seconds} s\n")

    def submit(self, options, status=0):
        query = "-e 'load %{s:t}' -m t --across source=sum -f csv"
        return self.shell(f"PATH=$PWD/bin:$PATH; cd logs; batchtime-slurm {options} . -- {query}", status)

    def test_options_of_sbatch_and_a_job_inside_its_input(self):
        self.submit("--array=0-1%4 --clusters=a,b --quiet --chdir=/")
        array, combine = self.read("bin/calls").splitlines()
        self.assertIn("--clusters=a,b --array=0-1%4", array)
        self.assertIn("--clusters=b --dependency=afterany:7 ", combine)
        self.assertNotIn("--array", combine)
        (report,) = self.folder.glob("logs/.batchtime-*/report.txt")
        self.assertIn(",7,3,", report.read_text())

    def test_refusals(self):
        for options, cause in [
            ("--dir=job", "inside an input folder"),
            ("--array=0-3 --shards=2", "has 4 tasks"),
            ("--array=1,5", "write 0-M"),
            ("--shards=2000", "MaxArraySize"),
        ]:
            self.assertIn(cause, self.submit(options, status=2).stderr)
