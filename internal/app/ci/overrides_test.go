package ci_test

import (
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
)

func TestOnGitLabAnOverrideStopsCountingWhenItsMakerPushes(t *testing.T) {
	p := newProject(t, false, "")
	pipeline := p.pipeline(gitlabtest.Detached)
	p.job(pipeline, 1, "--overrides", "not_author")
	p.say(0, "/lensgate allow it is urgent")
	p.job(pipeline, 0, "--overrides", "not_author")
	p.Pushed(gitlabtest.Writer, "pushed", "topic")
	assert.Contains(t, p.job(pipeline, 1, "--overrides", "not_author").log, "maintainer pushed to this change")
}
