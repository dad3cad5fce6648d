package action

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/lensgate/lensgate/internal/app/ci"
	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/state/store"
)

const stateFile = ci.GitHubStateFile

// carrier keeps a change's store in one file. action.yml puts that in the cache,
// where the event may, and in an artifact, which any later run can fetch.
type carrier struct {
	*job
	store  store.Store
	github *github.Client
}

// Restore trusts an artifact only if it has the digest that our own check run
// recorded. A fork's run can make an artifact, but not a check run.
func (c *carrier) Restore(ctx context.Context, last hosted.Pointer) {
	data, _ := os.ReadFile(filepath.Join(c.step.Dir, stateFile)) // from the cache, if there was one
	if last.SHA256 != "" && ci.Digest(data) != last.SHA256 {
		fetched, err := c.github.ArtifactFile(ctx, last.Run, last.Artifact, stateFile, ci.LargestState)
		if err == nil && ci.Digest(fetched) != last.SHA256 {
			err = errors.New("its content is not what the check recorded")
		}
		if err == nil {
			data = fetched
		} else {
			c.log("the last run's artifact is of no use, which may cost a review; fetching one needs actions: read (%v)", err)
		}
	}
	if len(data) == 0 {
		return
	}
	if err := ci.Unpack(ctx, data, c.store); err != nil {
		c.log("the saved state is of no use, which may cost a review (%v)", err)
	}
}

// Pack implements [hosted.Carrier].
func (c *carrier) Pack(ctx context.Context) hosted.Pointer {
	data, err := ci.Pack(ctx, c.store)
	if err == nil && data != nil {
		err = c.step.Write(stateFile, data)
	}
	if err != nil {
		c.log("warning: the state was not saved, which may cost the next run a review (%v)", err)
	}
	if err != nil || data == nil {
		return hosted.Pointer{}
	}
	run, _ := strconv.ParseInt(c.env.Get("GITHUB_RUN_ID"), 10, 64)
	return hosted.Pointer{Run: run, Artifact: c.step.Artifact, SHA256: ci.Digest(data)}
}
