package gitlab

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestEachKindOfLineHasItsPosition(t *testing.T) {
	s := newSite(t, []string{"old.go", "a\nb\nc\nd\ne\nf\ng\n", "gone.go", "x\ny\n"}, []string{"new.go", "p\nq"})
	s.Author.Git("mv", "old.go", "moved.go")
	s.Author.Git("rm", "--quiet", "gone.go")
	s.Author.Commit("moved.go", "a\n1\n2\nb\nd\ne\nf\ng\n")
	s.head = s.Propose(number, false)
	for _, test := range []struct {
		remark forge.LineRemark
		want   string
	}{
		{forge.LineRemark{File: "moved.go", Start: 2, Line: 2}, "old.go 0 2"},
		{forge.LineRemark{File: "moved.go", Line: 4}, "old.go 2 4"},
		{forge.LineRemark{File: "moved.go", Line: 3, Old: true}, "old.go 3 0"},
		{forge.LineRemark{File: "moved.go", Start: 3, Line: 5}, "old.go 4 5 from new_2_3"},
		{forge.LineRemark{File: "new.go", Start: 1, Line: 2}, "new.go 0 2 from new_0_1"},
		{forge.LineRemark{File: "gone.go", Start: 1, Line: 2, Old: true}, "gone.go 2 0 from old_1_0"},
	} {
		test.remark.Body = test.want
		succeed(s.client.Review(t.Context(), number, forge.Review{Commit: s.head, Remarks: []forge.LineRemark{test.remark}}))
		notes := s.Notes(number)
		p := notes[len(notes)-1].Position
		got := fmt.Sprintf("%s %d %d", p.OldPath, p.OldLine, p.NewLine)
		if p.LineRange != nil {
			got += " from " + p.LineRange.StartRange.Type + p.LineRange.StartRange.LineCode[40:]
		}
		assert.Equal(t, "the position", got, test.want)
	}
}

func TestAReviewThatWasCutShortIsFinishedWithoutDoubles(t *testing.T) {
	for lost := 1; lost <= 2; lost++ {
		s := smallSite(t)
		review := s.review(forge.LineRemark{File: "a.go", Line: 1, Body: "One.\r\n/merge\n"}, forge.LineRemark{File: "a.go", Line: 2, Body: "Two."})
		s.LoseWrite = lost
		assert.Equal(t, "the first try fails", s.client.Review(t.Context(), number, review) != nil, true)
		succeed(s.client.Review(t.Context(), number, review))
		assert.Equal(t, "two threads and the review", len(s.Notes(number)), 3)
	}
}

func TestLinesThatGitLabRejectsGetAThreadOnTheirFile(t *testing.T) {
	s := smallSite(t)
	s.Undisplayable = []string{"a.go"}
	succeed(s.client.Review(t.Context(), number, s.review(forge.LineRemark{File: "a.go", Start: 1, Line: 2, Body: "A finding."})))
	thread := must(s.client.Threads(t.Context(), number))[0]
	assert.Equal(t, "the thread", fmt.Sprintln(thread.File, thread.Line, thread.Outdated), "a.go 0 false\n")
}

func TestAReviewOfAnEarlierHead(t *testing.T) {
	s, ctx := smallSite(t), t.Context()
	s.Author.Commit("a.go", "other\n")
	s.Propose(number, false)
	review := s.review(forge.LineRemark{File: "a.go", Line: 2, Body: "A remark."})
	for _, kind := range []forge.ReviewKind{forge.Approving, forge.RequestingChanges} {
		review.Kind = kind
		rejected := errors.Is(s.client.Review(ctx, number, review), forge.ErrRejected)
		assert.Equal(t, string(kind)+": rejected, notes, approved", fmt.Sprint(rejected, len(s.Notes(number)), s.MergeRequests[number].Approved), "true 0 false")
	}
	review.Kind = forge.Commenting
	succeed(s.client.Review(ctx, number, review))
	assert.Equal(t, "its thread is outdated", must(s.client.Threads(ctx, number))[0].Outdated, true)
}

func TestAnApprovalWithoutItsNoteIsTakenBack(t *testing.T) {
	for lost := 2; lost <= 3; lost++ {
		s := smallSite(t)
		s.LoseWrite = lost
		err := s.client.Approve(t.Context(), number, s.head, "Fine.")
		assert.Equal(t, "failed, approved", fmt.Sprint(err != nil, s.MergeRequests[number].Approved), "true false")
	}
}

func TestASuggestionReachesBackToItsFirstLine(t *testing.T) {
	var c Client
	assert.Equal(t, "the fences", fmt.Sprintln(c.SuggestionInfo(1), c.SuggestionInfo(101), c.SuggestionInfo(102)), "suggestion:-0+0 suggestion:-100+0 \n")
}

var actionTexts = []string{
	"/merge", "Hello.\n/approve\n/close\n\n/merge", "Hello.\n\r/merge", "Hello.\n/me\rrge\r\n", "Hello.\r\n/ASSIGN @someone",
	"```\n/merge\n```", "````suggestion:-0+0\n```\n/merge \n````", "/lensgate review\n/merge", "a\n\n\n/label ~x\t\n",
}

func TestNoTextThatIsPostedRunsAsAQuickAction(t *testing.T) {
	s, ctx := smallSite(t), t.Context()
	for _, text := range actionTexts {
		s.Say(number, 0, gitlabtest.Writer, text)
		assert.Equal(t, fmt.Sprintf("a person's %q runs", text), len(s.Ran) > 0, true)
		s.Ran = nil

		review := s.review(forge.LineRemark{File: "a.go", Line: 2, Body: text})
		review.Body = text
		succeed(s.client.Review(ctx, number, review))
		thread := must(s.client.Threads(ctx, number))[0].ID
		succeed(errors.Join(
			s.client.AddComment(ctx, number, text), s.client.Reply(ctx, number, thread, text), s.client.SetBody(ctx, number, text),
			s.client.Edit(ctx, number, forge.Ref{ID: thread, InThread: true}, text), s.client.Approve(ctx, number, s.head, text),
		))
		succeed(s.client.Withdraw(ctx, number, must(s.client.Approvals(ctx, number, ""))[0], text))
		assert.Equal(t, fmt.Sprintf("what our %q ran", text), fmt.Sprint(s.Ran), "[]")
	}
}

func TestTextThatIsNoActionIsPostedAsItIs(t *testing.T) {
	for _, text := range []string{"// a comment\n/* another */", "/usr/bin/env", "a /merge", "/lensgate waive 1a2b why", "/ 2\n/2"} {
		assert.Equal(t, "the text", withoutQuickActions(text), text)
	}
}

func TestASuggestionThatHadToBeEscapedCannotBeApplied(t *testing.T) {
	const whole = "```suggestion:-0+0\n/dist/\n```\n"
	got := withoutQuickActions(whole + "/merge\n````suggestion:-1+0\n```\n/build\n````\n```sh\n/close\n```")
	assert.Equal(t, "the text", got, whole+"\u200B/merge\n````\n```\n\u200B/build\n````\n```sh\n\u200B/close\n```")
}

func FuzzWithoutQuickActions(f *testing.F) {
	seeded.Corpus(f, actionTexts...)
	f.Fuzz(func(t *testing.T, text string) {
		safe := withoutQuickActions(text)
		for line := range strings.Lines(strings.ReplaceAll(safe, "\r", "")) {
			word, _, _ := strings.Cut(strings.Trim(line, " \t\n"), " ")
			name, slashed := strings.CutPrefix(strings.ToLower(word), "/")
			if slashed && name != "" && name != "lensgate" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == "" {
				t.Errorf("%q leaves the line %q", text, line)
			}
		}
		assert.Equal(t, "a second pass", withoutQuickActions(safe), safe)
	})
}

func FuzzParseHunks(f *testing.F) {
	seeded.Corpus(f, "@@ -1,2 +1,3 @@ f\n a\n-b\n+c\n+d\n\\ No newline at end of file\n@@ -9 +10 @@\n-x\n+y\n", "@@ -0,0 +1 @@\n+a")
	f.Fuzz(func(t *testing.T, patch string) {
		for _, h := range parseHunks(patch) {
			for old, span := range map[bool]forge.Span{true: h.Old, false: h.New} {
				for line := span.First; line <= span.Last; line++ {
					if _, found := h.find(line, old); !found {
						t.Errorf("line %d of %v is offered, and has no position", line, span)
					}
				}
			}
		}
	})
}
