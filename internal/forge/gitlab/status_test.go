package gitlab

import (
	"errors"
	"fmt"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
)

func (s site) setStatus(t *testing.T, state forge.State) error {
	pull := must(s.client.Pull(t.Context(), number))
	return s.client.SetStatus(t.Context(), pull.Head, forge.Status{Name: "gate", State: state})
}

func TestAStatusJoinsThePipelineThatHoldsTheMerge(t *testing.T) {
	for _, kind := range []string{gitlabtest.Detached, gitlabtest.MergedResult, gitlabtest.Train} {
		s := smallSite(t)
		s.StartPipeline(number, kind, gitlabtest.ProjectID)
		newest := s.StartPipeline(number, kind, gitlabtest.ProjectID)
		s.Conflicts = 2
		succeed(s.setStatus(t, forge.Pending))
		succeed(s.setStatus(t, forge.Pending))
		succeed(s.setStatus(t, forge.Failed))
		status := s.Status(number, "gate")
		assert.Equal(t, kind, fmt.Sprintln(status.Status, status.PipelineID, len(s.Pipelines)), fmt.Sprintln("failed", newest.ID, 2))
	}
}

func TestAStatusKeepsOutOfAnEarlierHeadsPipeline(t *testing.T) {
	for _, kind := range []string{gitlabtest.Detached, gitlabtest.MergedResult} {
		s := smallSite(t)
		earlier := s.StartPipeline(number, kind, gitlabtest.ProjectID)
		s.Author.Commit("b.go", "b\n")
		head := s.Propose(number, false)
		succeed(s.setStatus(t, forge.Failed))
		assert.Equal(t, kind, fmt.Sprintln(len(earlier.Statuses), s.Status(number, "gate").SHA), fmt.Sprintln(0, head))
	}
}

func TestABranchsNewPipelineIsGivenTheStatus(t *testing.T) {
	s, ctx := smallSite(t), t.Context()
	s.StartBranchPipeline(number)
	newest := s.StartBranchPipeline(number)
	event := must(ParseEvent("Pipeline Hook", s.PipelineHook(newest)))
	assert.Equal(t, "repeats a run, and names no branch", fmt.Sprint(event.Rerun, event.Branch == ""), "true true")
	pull := must(s.client.PullAt(ctx, event.Head))
	succeed(s.client.SetStatus(ctx, pull.Head, forge.Status{Name: "gate", State: forge.Failed}))
	assert.Equal(t, "its pipeline", s.Status(number, "gate").PipelineID, newest.ID)
}

func TestAPipelineThatStartsDuringTheReviewGetsTheResult(t *testing.T) {
	s := smallSite(t)
	succeed(s.setStatus(t, forge.Pending))
	s.StartPipeline(number, gitlabtest.MergedResult, gitlabtest.ProjectID)
	succeed(s.setStatus(t, forge.Failed))
	assert.Equal(t, "both pipelines", s.Pipelines[0].Statuses[0].Status+" "+s.Pipelines[1].Statuses[0].Status, "failed failed")
}

func TestAForksPipelineTakesAStatusOnlyInTheParent(t *testing.T) {
	s := smallSite(t)
	s.MergeRequests[number].SourceProjectID = gitlabtest.ForkID
	s.StartPipeline(number, gitlabtest.Detached, gitlabtest.ForkID)
	assert.Equal(t, "in the fork", errors.Is(s.setStatus(t, forge.Failed), forge.ErrForbidden), true)
	s.StartPipeline(number, gitlabtest.Detached, gitlabtest.ProjectID)
	succeed(s.setStatus(t, forge.Failed))
	assert.Equal(t, "in the parent", s.Status(number, "gate").Status, "failed")
}

func TestRecordsAreFoundOnEveryTestMergeOfTheirHead(t *testing.T) {
	s, ctx := smallSite(t), t.Context()
	record := func(text string) {
		s.StartPipeline(number, gitlabtest.MergedResult, gitlabtest.ProjectID)
		pull := must(s.client.Pull(ctx, number))
		succeed(s.client.SetStatus(ctx, pull.Head, forge.Status{Name: "record", State: forge.Passed, Text: text}))
	}
	texts := func(head string) (texts string) {
		for _, status := range must(s.client.OwnStatuses(ctx, head, "record")) {
			texts += status.Text
		}
		return texts
	}
	record("a")
	record("b")
	record("another account's")
	s.Pipelines[2].Statuses[0].Author.ID++
	s.Author.Commit("b.go", "b\n")
	second := s.Propose(number, false)
	record("c")
	for range 100 { // These fill the first page of the list.
		s.StartPipeline(number, gitlabtest.Detached, gitlabtest.ProjectID)
	}
	assert.Equal(t, "the records", texts(s.head)+" "+texts(second), "ab c")
	assert.Equal(t, "the heads", fmt.Sprint(must(s.client.FormerHeads(ctx, number))), fmt.Sprint([]string{second, s.head}))
}

func TestARecordComesBackFromAnotherHostThatGetsNoToken(t *testing.T) {
	s, ctx := smallSite(t), t.Context()
	address := must(s.client.Keep(ctx, s.head, "record", "/merge\r\n"))
	assert.Equal(t, "the text", must(s.client.Kept(ctx, s.head, address)), "/merge\r\n")
	clear(s.Uploads)
	for _, gone := range []string{address, "", "../../../user"} {
		_, err := s.client.Kept(ctx, s.head, gone)
		assert.Equal(t, gone+" is gone", errors.Is(err, forge.ErrGone), true)
	}
}
