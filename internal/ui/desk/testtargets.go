package desk

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/app/process"
	"github.com/lensgate/lensgate/internal/forge"
)

// A TestRun is a test target, and its last result.
type TestRun struct {
	Name, Command   string
	Running, Passed bool
	Output          string
	Ended           time.Time
	// Stale is set once the work tree is no longer what was tested.
	Stale bool
	tree  string // the state of the work tree when the run began
}

// Tests lists the targets that config declares.
func (d *Desk) Tests(ctx context.Context) (runs []TestRun) {
	tree := ""
	for _, target := range d.Config.Tests {
		d.background.mu.Lock()
		run := d.background.tests[target.Name]
		d.background.mu.Unlock()
		if run.tree != "" && tree == "" {
			tree = d.Repo.WorkState(ctx)
		}
		run.Name, run.Command = target.Name, target.Command
		run.Stale = !run.Ended.IsZero() && (run.tree != tree || tree == "")
		runs = append(runs, run)
	}
	return runs
}

// Test starts a target by its name, or joins the run that is in flight.
func (d *Desk) Test(ctx context.Context, name string) error {
	i := slices.IndexFunc(d.Config.Tests, func(t config.TestTarget) bool { return t.Name == name })
	if i < 0 || d.Repo == nil || d.Repo.Root == "" {
		return fmt.Errorf("config declares no test target %.80q that can run here", name)
	}
	d.background.mu.Lock()
	defer d.background.mu.Unlock()
	if d.background.tests[name].Running {
		return nil
	}
	if d.background.tests == nil {
		d.background.tests = map[string]TestRun{}
	}
	d.background.tests[name] = TestRun{Running: true}
	d.background.running.Go(func() {
		run := d.runTest(ctx, d.Config.Tests[i].Command)
		d.background.mu.Lock()
		defer d.background.mu.Unlock()
		d.background.tests[name] = run
	})
	return nil
}

func (d *Desk) runTest(ctx context.Context, command string) TestRun {
	run := TestRun{tree: d.Repo.WorkState(ctx)}
	output := &tail{}
	cmd := process.Shell(ctx, command)
	cmd.Dir = d.Root()
	cmd.Stdout, cmd.Stderr = output, output
	cmd.WaitDelay = 2 * time.Second
	// The change's own code runs here, and has no need of the reviewer's keys.
	cmd.Env = slices.Clip(d.Env)
	for _, name := range append(forge.TokenVariables(), d.Config.SecretVariables()...) {
		cmd.Env = append(cmd.Env, name+"=")
	}
	_ = cmd.Run() // ProcessState says how it went.
	run.Passed = cmd.ProcessState != nil && cmd.ProcessState.Success()
	run.Output = string(output.text)
	run.Ended = time.Now()
	return run
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const most = 16 << 10
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-most, 0):]
	return len(p), nil
}
