package pipeline

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A Plan is a review worked out to the last call, with none of them made.
type Plan struct {
	req      Request
	started  time.Time
	change   *collection
	mask     *strings.Replacer
	findings []report.Finding // of the built-in rules
	warnings []string

	known    *Study
	sources  map[string]*source
	tightest ModelInfo // the model with the least room, given the widest margin

	houseRules []project.Rule
	shared     lenses.Material // all but the diff
	listTokens int             // of shared.Files
	frames     []int           // for each lens, the tokens of its prompt around the diff
	parts      []*part
	batches    []*batch
	batched    bool // the whole change would take several batches, and so gets a synthesis
	digest     int  // the allowance for synthesis's digest
	summary    report.Plan
	limit      *float64

	memory  recollection
	reused  []reading
	earlier map[string][]earlier // by file, as it is named now

	tracked  [2]map[string]bool // the paths of the head and of the base
	trees    sync.Mutex         // for the trees, the study and sources
	progress sync.Mutex
}

// NewPlan collects the change and plans its review. An error means that the
// review is refused, and says how to get past that.
func NewPlan(ctx context.Context, req Request) (*Plan, error) {
	if req.Source == nil || req.Rules == nil {
		return nil, errors.New("pipeline: a request needs a Source and Rules")
	}
	p := &Plan{req: req, started: time.Now(), sources: map[string]*source{}, tightest: tightest(req)}
	if len(req.Lenses) > 0 && p.callTokens() <= 0 {
		return nil, fmt.Errorf("a window of %d tokens leaves no room beside an answer of %d; correct model.context_window or model.answer_tokens", p.tightest.Window, p.tightest.AnswerTokens)
	}
	if len(req.Lenses) > 0 {
		go batching.Tokens("warm") // the vocabulary loads while git works
	}
	p.emit(Event{Stage: CollectDiff})
	for _, warning := range req.Warnings {
		p.warn("%s", warning)
	}
	if err := p.collect(ctx); err != nil {
		return nil, err
	}
	if p.Empty() {
		return p, nil
	}

	p.emit(Event{Stage: ProjectContext})
	if err := p.study(ctx); err != nil {
		return nil, err
	}
	p.earlier = p.earlierFindings()
	if len(req.Lenses) == 0 || len(p.change.read) == 0 {
		return p, nil
	}
	p.shared = lenses.Material{Context: p.projectContext(), Files: p.fileList()}
	if err := p.pack(ctx); err != nil {
		return nil, err
	}
	if err := p.price(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) collect(ctx context.Context) (err error) {
	if p.change, err = collect(ctx, p.req, within(p.req.Paths)); err != nil {
		return err
	}
	unchanged, err := p.change.checkPaths(p.req.Paths)
	if err != nil {
		return err
	}
	if len(unchanged) > 0 {
		p.warn("nothing changed in %s", abridge(unchanged))
	}
	if untracked := p.change.Untracked; len(untracked) > 0 {
		p.warn("untracked files were left out: %s; git add -N brings them in", abridge(untracked))
	}
	for _, f := range p.change.Files {
		if steersReview(f.Path) || steersReview(f.OldPath) {
			if p.req.Untrusted {
				p.warn("the change edits %s, which steers reviews; it was judged by the base's version", f.Path)
			} else {
				p.warn("the change edits %s, which steers reviews", f.Path)
			}
		}
	}
	var secrets []string
	if p.findings, secrets, err = p.req.Rules.Check(ctx, p.change.read); err != nil {
		return fmt.Errorf("run the built-in rules: %w", err)
	}
	p.mask = mask.Of(secrets)
	return nil
}

func steersReview(file string) bool {
	return project.IsHouseRules(file) || file == ".lensgate.yml" || file == ".lensgate.yaml" || strings.HasSuffix("/"+file, "/.gitattributes")
}

// Empty reports whether there is nothing to review.
func (p *Plan) Empty() bool { return len(p.change.ledger) == 0 }

// Calls yields each lens call with the index of its batch, in the order of a
// sequential run. Synthesis is not among them: its prompt depends on the replies.
func (p *Plan) Calls() iter.Seq2[int, Call] {
	return func(yield func(int, Call) bool) {
		for i, b := range p.batches {
			for _, lens := range b.lenses {
				if call, _ := p.batchCall(lens, b, true); !yield(i, call) {
					return
				}
			}
		}
	}
}

// batchCall returns the size of a lens's call on a batch and, if asked, the call.
func (p *Plan) batchCall(lens int, b *batch, write bool) (call Call, tokens int) {
	m := p.shared
	m.Related, m.Earlier, m.Partial = b.related, p.reminder(p.req.Lenses[lens].ID, b.files()), len(b.parts) < len(p.parts) || len(p.change.leftOut) > 0
	m.Intent = b.parts[0].intent
	tokens = p.frames[lens] + b.tokens + p.blockTokens(m.Earlier) + p.blockTokens(m.Intent)
	if write {
		var text strings.Builder
		for _, part := range b.parts {
			text.WriteString(part.text)
		}
		m.Diff = text.String()
		call = p.call(p.req.Lenses[lens], m)
		if len(b.lenses) > 1 {
			m.Earlier = ""
			call.SharedBytes = strings.LastIndex(lenses.Lens{}.Prompt(m), "## Your brief")
		}
	}
	return call, tokens
}

func (p *Plan) call(lens lenses.Lens, m lenses.Material) Call {
	model := p.model(lens.ID)
	return Call{
		Lens: lens.ID, Model: model.Name, Schema: lenses.ReplySchema(), AnswerTokens: model.AnswerTokens,
		Messages: []Message{{"system", lenses.Instructions()}, {"user", lens.Prompt(m)}},
	}
}

func (p *Plan) emit(e Event) {
	if p.req.Progress != nil {
		p.progress.Lock()
		defer p.progress.Unlock()
		p.req.Progress(e)
	}
}

func (p *Plan) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.warnings, text) {
		p.warnings = append(p.warnings, text)
		p.emit(Event{Warning: text})
	}
}

func abridge(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
