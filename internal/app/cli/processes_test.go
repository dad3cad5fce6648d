//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/creack/pty"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

func (p *project) process(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), "lensgate", args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

func TestOfTwentyRacingProcessesOneReviews(t *testing.T) {
	release := make(chan struct{})
	p := editedProject(t, func(c *modeltest.Call) {
		select {
		case <-release:
			byMarks(c)
		case <-c.Request.Context().Done():
		}
	})
	codes := make(chan int, 20)
	for range 20 {
		go func() {
			cmd := p.process("review")
			_ = cmd.Run()
			codes <- cmd.ProcessState.ExitCode()
		}()
	}
	if !assert.Eventually(func() bool { return len(codes) == 19 }) {
		t.Fatalf("%d processes ended while the model was held back, want 19", len(codes))
	}
	close(release)
	for range 19 {
		assert.Equal(t, "exit", <-codes, exitBusy)
	}
	assert.Equal(t, "the winner's exit", <-codes, exitPass)
	assert.Equal(t, "calls", len(p.server.Readings()), 5)
	assert.Equal(t, "records", strings.Count(p.want(0, "history").stdout, "\n"), 1)
}

// stageTrap kills the process as it announces a stage, which no outsider could
// time exactly.
type stageTrap string

func (label stageTrap) Write(line []byte) (int, error) {
	if strings.Contains(string(line), string(label)) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	return len(line), nil
}

func TestAReviewKilledAtAnyStageHoldsTheGateAndFreesTheChange(t *testing.T) {
	if stage := os.Getenv("KILL_AT_STAGE"); stage != "" {
		os.Exit(Run(t.Context(), []string{"review", "--fresh"}, os.Environ(), nil, io.Discard, stageTrap(stage)))
	}
	for _, stage := range []string{"Collect diff", "Project context", "Review issues", "security: 0 findings", "Generate report"} {
		t.Run(stage, func(t *testing.T) {
			p := editedProject(t, byMarks)
			p.review(exitPass) // an earlier pass must not cover for it
			self, _ := os.Executable()
			cmd := exec.Command(self, "-test.run=^TestAReviewKilledAtAnyStage")
			cmd.Dir, cmd.Env = p.Dir, append(slices.Clone(p.Env), "KILL_AT_STAGE="+stage, "TMPDIR="+t.TempDir())
			if err := cmd.Run(); err == nil || !strings.Contains(err.Error(), "killed") {
				t.Fatalf("the review was not killed: %v", err)
			}
			assert.Contains(t, p.want(exitIncomplete, "gate").stdout, "ended without storing a report")
			assert.Contains(t, p.want(0, "history").stdout, "FAILED REVIEW")
			dead := decode(t, p.want(0, "show", "--format", "json").stdout)
			assert.Equal(t, "verdict", dead.Verdict, report.Failed)
			p.review(exitIncomplete, oneLens...)
			p.review(exitPass)
			assert.Contains(t, p.want(0, "show", dead.ID).stdout, "FAILED REVIEW")
		})
	}
}

func TestACostlyPlanAsksFirstAtATerminal(t *testing.T) {
	var calls atomic.Int32
	p := editedProject(t, func(c *modeltest.Call) {
		calls.Add(1)
		byMarks(c)
	})
	p.Write(".lensgate.yml", "budget: {confirm_above: 0.01}")
	atTerminal := func(answer string, args ...string) (exit int, asked bool) {
		cmd := p.process(args...)
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = terminal.Close() }()
		for screen := bufio.NewReader(terminal); err == nil; {
			var text string
			if text, err = screen.ReadString(']'); strings.HasSuffix(text, "[y/N]") {
				asked = true
				_, _ = io.WriteString(terminal, answer+"\n")
			}
		}
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode(), asked
	}
	for _, c := range []struct {
		answer, args string
		exit, calls  int
		asked        bool
	}{
		{"", "review", exitRefused, 0, true},
		{"n", "review --no-wait", exitRefused, 0, true},
		{"y", "review", exitPass, 5, true},
		{"n", "review --yes --fresh", exitPass, 10, false},
	} {
		exit, asked := atTerminal(c.answer, strings.Fields(c.args)...)
		assert.Equal(t, c.args, [3]any{exit, int(calls.Load()), asked}, [3]any{c.exit, c.calls, c.asked})
	}
	p.review(exitPass) // with no terminal, nobody is asked
}
