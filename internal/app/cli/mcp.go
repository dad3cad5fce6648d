package cli

import (
	"context"
	"errors"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/ui/agent"
	"github.com/lensgate/lensgate/internal/ui/desk"
)

func (c *cli) mcpCommand() *cobra.Command {
	cmd := c.command(&cobra.Command{
		Use: "mcp", Short: "Serve an agent over MCP, on standard input and output", Args: cobra.NoArgs,
	}, []string{"text"}, func(ctx context.Context, w *app.Workspace, _ []string) error {
		var mu sync.Mutex
		desks := map[string]*desk.Desk{}
		life, end := context.WithCancelCause(ctx)
		err := agent.Serve(life, func(ctx context.Context, change agent.Change) (*desk.Desk, app.Target, error) {
			mu.Lock()
			defer mu.Unlock()
			c.branch = w.Branch(ctx)
			target, err := c.agentTarget(ctx, w, change)
			if err == nil && desks[c.branch] == nil {
				desks[c.branch] = c.desk(ctx, w)
			}
			return desks[c.branch], target, err
		}, version(), c.stdin, c.stdout)
		end(errors.New("the agent's session ended"))
		for _, d := range desks {
			d.Wait()
		}
		return err
	})
	c.addPullFlag(cmd)
	return cmd
}

// agentTarget resolves the change that a tool names. If it names none after a review of
// all the work, it means that work, so that gate answers for what review read.
func (c *cli) agentTarget(ctx context.Context, w *app.Workspace, change agent.Change) (app.Target, error) {
	f := changeFlags{rangeSpec: change.Range, staged: change.Staged, work: change.Work}
	if f.work && (f.staged || f.rangeSpec != "") {
		return app.Target{}, errors.New("work takes in the commits and what is staged; give it without range and staged")
	}
	if !f.given() {
		state, err := w.Engine(c.branch).Journal.Load(ctx)
		if err != nil {
			return app.Target{}, err
		}
		f.work = state.Latest() != nil && state.Latest().Change.Source == git.KindWork
	}
	return c.targetOrBranch(ctx, w, f)
}
