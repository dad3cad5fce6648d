//go:build linux

package lambda

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
	"github.com/lensgate/lensgate/report"
)

func TestTheTemplatePassesCfnLintAndSamBuildsIt(t *testing.T) {
	built := t.TempDir()
	for _, args := range [][]string{{"cfn-lint", "template.yaml"}, {"sam", "build", "--build-dir", built, "--cache-dir", t.TempDir()}} {
		cmd := exec.Command(toolstest.Path(t, "python/bin/"+args[0]), args[1:]...)
		cmd.Dir, cmd.Env = "../../..", append(append(os.Environ(), toolstest.AWS()...), "SAM_CLI_TELEMETRY=0", "AWS_ENDPOINT_URL=http://"+toolstest.FreeAddress(t))
		cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH")+":"+filepath.Dir(toolstest.Path(t, "bin/zig")))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", args[0], err, out)
		}
	}
	binary, err := elf.Open(built + "/Worker/bootstrap")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = binary.Close() }()
	libraries, _ := binary.ImportedLibraries()
	assert.Equal(t, "machine and libraries", fmt.Sprint(binary.Machine, libraries), "EM_AARCH64 []")
	build, err := buildinfo.ReadFile(built + "/Worker/bootstrap")
	if err != nil {
		t.Fatal(err)
	}
	assert.Contains(t, build.String(), "CGO_ENABLED=1", "go-tree-sitter") // with which it indexes every language

	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	if err := archive.AddFS(os.DirFS(built + "/Worker")); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(built + "/Worker/bootstrap")
	t.Logf("the package is %.1f MB, and %.1f MB zipped", float64(info.Size())/1e6, float64(zipped.Len())/1e6)
	assert.Equal(t, "within Lambda's limits", info.Size() < 250e6 && zipped.Len() < 50e6, true)
}

// BenchmarkFunction reviews a 10 MB pull request with five lenses, from the fetch
// to the check, and times a cold invocation against a warm one.
func BenchmarkFunction(b *testing.B) {
	f := newFleet(b, byMarks)
	f.repository(shop, "")
	f.authors[shop].WriteGoSource(10_000_000)
	f.propose(shop, 7)
	for b.Loop() {
		fn := f.function("GOMEMLIMIT=800MiB", "AWS_LAMBDA_FUNCTION_MEMORY_SIZE=1024")
		ping := func() float64 {
			start := time.Now()
			fn.deliver("ping", []byte("{}"), nil)
			return float64(time.Since(start).Microseconds()) / 1000
		}
		cold, warm := ping(), ping()
		if a := fn.ask(object{"repository": shop, "pull_request": 7}); a.Verdict == report.Failed || a.Usage.InputTokens < 10_000_000 {
			b.Fatalf("%+v", a)
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", fn.pids()[0]))
		peak, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		b.ReportMetric(peak*1024/1e6, "peak-MB")
		b.ReportMetric(cold, "cold-ms")
		b.ReportMetric(cold/warm, "cold/warm")
	}
}
