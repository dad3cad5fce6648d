package hosted

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/pipeline"
)

// readOnlyForge refuses every status.
type readOnlyForge struct{ forge.Forge }

func (readOnlyForge) SetStatus(context.Context, string, forge.Status) error {
	return forge.ErrForbidden
}

func TestARefusedStatusIsBlamedOnAForkOnlyInAForksJob(t *testing.T) {
	for _, c := range []struct{ secretless, noSecrets, fork, blamed bool }{
		{secretless: true, noSecrets: true, fork: true, blamed: true},
		{secretless: true, fork: true},      // pull_request_target
		{secretless: true, noSecrets: true}, // Dependabot
		{noSecrets: true, fork: true},       // the Lambda
		{},                                  // GitLab CI
	} {
		host := &Host{Forge: readOnlyForge{}, CheckName: "lensgate", Secretless: c.secretless, Log: func(pipeline.Event) {}}
		r := &run{Host: host, event: forge.Event{NoSecrets: c.noSecrets}, pull: &forge.Pull{Fork: c.fork}}
		r.setStatus(t.Context(), forge.Pending, "Reviewing")
		assert.Contains(t, r.Warnings[0], "lensgate/gate was not set; that needs a token that may write")
		assert.Equal(t, fmt.Sprintf("%+v", c), strings.Contains(r.Warnings[0], "a fork's job"), c.blamed)
	}
}
