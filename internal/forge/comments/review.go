package comments

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// The most threads that one review starts.
const (
	mostBlockers = 100
	mostOthers   = 10
)

// unthreaded returns the open findings that have no thread, worst first.
func (w *posting) unthreaded() []Finding {
	threaded := map[string]bool{}
	for _, f := range match(w.page.threads, w.Findings) {
		threaded[f.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(w.Findings), func(f Finding) bool {
		return !f.Listed || f.State != Open || threaded[f.ID]
	})
}

// leftKeys identify a finding that a review left to the summary, by its id and by its code.
// One that has since become a blocker has other keys, and so counts as new.
func leftKeys(f Finding) []string {
	blocks := fmt.Sprint(f.Blocks())
	return []string{digest.Short(f.ID, blocks)[:8], digest.Short(f.File, f.Anchor.Digest, fmt.Sprint(f.Lenses), blocks)[:8]}
}

// newFindings returns the findings that this run may start threads for.
func (w *posting) newFindings() []Finding {
	left := map[string]bool{}
	for _, review := range w.page.reviews {
		if review.Head == w.Head && !review.Partial && !w.ByHand {
			return nil // this push has had its review
		}
		for _, key := range review.Left {
			left[key] = true
		}
	}
	return slices.DeleteFunc(w.unthreaded(), func(f Finding) bool {
		return f.LineStart == 0 || slices.ContainsFunc(leftKeys(f), func(key string) bool { return left[key] })
	})
}

// anchor returns the lines of a finding that one hunk shows, and whether those are all of them.
func anchor(f Finding, hunks []forge.Hunk) (lines forge.Span, whole, ok bool) {
	wanted := forge.Span{First: f.LineStart, Last: max(f.LineEnd, f.LineStart)}
	for _, hunk := range hunks {
		shown := hunk.New
		if f.InBase {
			shown = hunk.Old
		}
		lines = forge.Span{First: max(wanted.First, shown.First), Last: min(wanted.Last, shown.Last)}
		if lines.First <= lines.Last {
			return lines, lines == wanted, true
		}
	}
	return lines, false, false
}

// A draft is a thread that is about to be started.
type draft struct {
	forge.LineRemark
	finding Finding
}

// draftThreads anchors what it can, up to the limits, and returns the keys of what is past those.
func (w *posting) draftThreads(findings []Finding, hunks map[string][]forge.Hunk) (drafts []draft, left []string) {
	const mostKeys = 3000 // that a mark has room for
	roomForBlockers, roomForOthers := mostBlockers, mostOthers
	for _, f := range findings {
		lines, whole, ok := anchor(f, hunks[f.File])
		if !ok {
			continue
		}
		room := &roomForOthers
		if f.Blocks() {
			room = &roomForBlockers
		}
		*room--
		if *room < 0 {
			left = append(left, leftKeys(f)...)
			continue
		}
		suggestion := ""
		if whole && !f.InBase && !f.Unverified {
			suggestion = w.Forge.SuggestionInfo(lines.Last - lines.First + 1)
		}
		body := w.markFor(f).on(w.findingText(f, suggestion))
		remark := forge.LineRemark{File: f.File, Start: lines.First, Line: lines.Last, Old: f.InBase, Body: body}
		drafts = append(drafts, draft{remark, f})
	}
	return drafts, left[:min(len(left), mostKeys)]
}

// postReview starts the threads of the new findings, in one review.
func (w *posting) postReview(ctx context.Context) error {
	for _, id := range w.page.drafts {
		if err := w.Forge.DiscardDraft(ctx, w.Number, id); err != nil {
			return wrapError("discard an earlier run's draft", err)
		}
	}
	findings := w.newFindings()
	if len(findings) == 0 {
		return nil
	}
	hunks, err := w.Forge.Hunks(ctx, w.Number)
	if err != nil {
		return wrapError("list the files", err)
	}
	drafts, left := w.draftThreads(findings, hunks)
	err = w.submit(ctx, drafts, left)
	if errors.Is(err, forge.ErrRejected) {
		w.Log(fmt.Sprintf("a review was rejected, so what cannot be anchored is left to the summary (%v)", err))
		trials := mostTrials
		drafts, err = w.dropRejected(ctx, drafts, &trials)
		if err == nil {
			err = w.submit(ctx, drafts, left)
		}
	}
	return wrapError("post the review", err)
}

func (w *posting) review(drafts []draft, left []string) (review forge.Review, key string) {
	review = forge.Review{Commit: w.Head, Kind: forge.Commenting}
	parts := []string{w.Head, fmt.Sprint(len(w.page.reviews))}
	blockers := 0
	for _, d := range drafts {
		review.Remarks = append(review.Remarks, d.LineRemark)
		parts = append(parts, d.finding.ID)
		if d.finding.Blocks() {
			blockers++
		}
	}
	text := fmt.Sprintf("lensgate: %s at %.7s, %d blocking.", render.Plural(len(drafts), "new finding"), w.Head, blockers)
	if len(w.unthreaded()) > len(drafts) {
		text += " The summary comment lists those that have no thread."
	}
	key = digest.Short(parts...)
	review.Body = mark{Kind: reviewMark, Scope: w.Scope, Key: key, Head: w.Head, Partial: w.Partial, Left: left}.on(text)
	return review, key
}

// submit posts a review, and sees that the page has its threads.
func (w *posting) submit(ctx context.Context, drafts []draft, left []string) error {
	if len(drafts) == 0 {
		return nil
	}
	review, key := w.review(drafts, left)
	isThere := func(p *Page) bool { return slices.ContainsFunc(p.reviews, func(m mark) bool { return m.Key == key }) }
	err := w.once(ctx, func() error { return w.Forge.Review(ctx, w.Number, review) }, isThere)
	if err != nil || isThere(w.page) {
		return err
	}
	for _, d := range drafts {
		_, text, _ := readMark(d.Body)
		w.page.threads = append(w.page.threads, &thread{mark: w.markFor(d.finding), text: text})
	}
	return nil
}

// mostTrials bounds the search for bad anchors. It finds three among a hundred.
const mostTrials = 40

// dropRejected takes drafts that the forge has rejected together, and returns those that it accepts. The forge
// does not say which is at fault, so each half is tried in turn, in a review that nobody else sees.
func (w *posting) dropRejected(ctx context.Context, drafts []draft, trials *int) (good []draft, err error) {
	if len(drafts) < 2 {
		return nil, nil
	}
	for _, half := range [][]draft{drafts[:len(drafts)/2], drafts[len(drafts)/2:]} {
		if *trials == 0 {
			break
		}
		*trials--
		review, _ := w.review(half, nil)
		err := w.Forge.TryReview(ctx, w.Number, review)
		if errors.Is(err, forge.ErrRejected) {
			half, err = w.dropRejected(ctx, half, trials)
		}
		if err != nil {
			return nil, err
		}
		good = append(good, half...)
	}
	return good, nil
}
