package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/collect"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/linters"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/report"
)

// A survey is what the rules, the index and any linters find in a change. It costs no call.
type survey struct {
	req   *Request
	code  *evidence.Code
	study *Study // of the ledger; nil if there is none

	inDiff    []report.Finding // found by the rules
	byIndex   []report.Finding // found by the index
	rechecked []report.Finding // found by either, outside the review's paths
	indexErr  error
	imports   []linters.Import
}

// newSurvey runs the rules on every file that has its text.
func newSurvey(ctx context.Context, req *Request, change *collect.Change) (*survey, error) {
	s := &survey{req: req}
	checker := withBuiltinSecrets(req.Rules)
	inDiff, secrets, err := checker.Check(ctx, change.Read)
	if err == nil && len(change.Watched) > 0 {
		var more []string
		s.rechecked, more, err = checker.Check(ctx, change.Watched)
		secrets = append(secrets, more...)
	}
	if err != nil {
		return nil, fmt.Errorf("run the built-in rules: %w", err)
	}
	s.code = evidence.New(change, mask.New(secrets, checker.Secrets), req.Exclude, func() evidence.Index {
		// The index is built late here, because the gate needs it only to repeat a check's lookups.
		if s.study == nil && s.indexErr == nil {
			s.study, _ = s.studyOf(ctx, change.Ledger)
		}
		return s.study.forEvidence()
	})
	s.code.BlockAt = req.Policy.Thresholds(change.Rows)
	s.inDiff = inDiff
	return s, nil
}

// studyOf asks the index about some files. Only the end of ctx is an error: a review can do without the index.
func (s *survey) studyOf(ctx context.Context, ledger []report.File) (*Study, error) {
	if s.req.Index == nil {
		return nil, nil
	}
	study, err := s.req.Index.Study(ctx, s.code.Change.Change, ledger)
	if err != nil {
		s.indexErr = err
		return nil, context.Cause(ctx)
	}
	return study, context.Cause(ctx)
}

// studyLedger asks the index about the files that are to be read.
func (s *survey) studyLedger(ctx context.Context, warn func(format string, args ...any)) (err error) {
	s.study, err = s.studyOf(ctx, s.code.Change.Ledger)
	if err != nil {
		return err
	}
	if s.indexErr != nil {
		warn("no symbol index, so there is no reading order and no related code: %v", s.indexErr)
	}
	if s.study == nil {
		return nil
	}
	for _, warning := range s.study.Warnings {
		warn("%s", warning)
	}
	if s.study.Order != nil {
		maskOrder(s.study.Order, s.code.Mask)
	}
	s.byIndex = s.study.Findings
	return nil
}

// studyBeyondLedger asks the index about changed files that this review does not read. What the
// index finds depends on the whole tree, so it studies again the files that other reviews of this
// content covered. It studies the rest only to see whether its earlier findings still apply.
func (s *survey) studyBeyondLedger(ctx context.Context, tracked []report.TrackedFinding) error {
	change := s.code.Change
	coveredFiles := s.coveredFiles()
	if len(coveredFiles) > len(change.Ledger) {
		study, err := s.studyOf(ctx, coveredFiles)
		if err != nil || study == nil {
			return err
		}
		s.byIndex = study.Findings
	}
	anyByRule := slices.ContainsFunc(tracked, func(t report.TrackedFinding) bool { return isByRule(t.Finding) })
	if len(coveredFiles) < len(change.Rows) && anyByRule {
		study, err := s.studyOf(ctx, change.Rows)
		if err != nil || study == nil {
			return err
		}
		s.rechecked = append(s.rechecked, study.Findings...)
	}
	return nil
}

// coveredFiles returns the files of the ledger, and of the earlier reviews of this content that count.
func (s *survey) coveredFiles() []report.File {
	change, paths := s.code.Change, map[string]bool{}
	content := change.Content()
	for _, f := range change.Ledger {
		paths[f.Path] = true
	}
	for _, r := range s.req.History.Reviews {
		sameState := r.Change.State != "" && r.Change.State == change.State && !r.Change.Aside
		isCurrent := r.Change.Content == content || sameState
		counts := !r.Automatic || s.req.Policy.Mode == gate.Separate
		if isCurrent && counts {
			for _, f := range r.Files {
				paths[f.Path] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(change.Rows), func(f report.File) bool { return !paths[f.Path] })
}

func isByRule(f report.Finding) bool { return slices.Contains(f.Lenses, report.RulesLens) }

// findings returns what the rules and the linters found, masked and credited to them.
func (s *survey) findings() []report.Finding {
	return append(s.credit(s.inDiff, s.byIndex), s.linted()...)
}

// credit marks findings as the built-in rules' own. Those in anywhere may quote any file of the
// tree, so their text is masked, and a quote from an excluded file is removed.
func (s *survey) credit(inDiff, anywhere []report.Finding) []report.Finding {
	all := slices.Clone(inDiff)
	for _, f := range anywhere {
		if s.code.Excluded(f.File) {
			f.Evidence = ""
		}
		f.Evidence, f.Detail = s.code.Mask.Any(f.Evidence), s.code.Mask.Any(f.Detail)
		all = append(all, f)
	}
	all = s.code.PrepareFindings(all, report.FromRule, report.RulesLens)
	for i, f := range all {
		all[i].OutsideDiff = !s.code.InDiff(f)
	}
	return all
}

// review converts the survey to the input of package track.
func (s *survey) review() track.Review {
	review := track.Review{
		Findings: s.findings(), Rechecked: s.credit(nil, s.rechecked),
		RulesRead: map[string]bool{}, IndexFailed: s.indexErr != nil,
	}
	for _, f := range slices.Concat(s.code.Change.Read, s.code.Change.Watched) {
		review.RulesRead[f.Path] = true
	}
	review.LinterRead = map[string]bool{}
	for _, f := range s.code.Change.Read {
		review.LinterRead[f.Path] = true
	}
	for _, taken := range s.imports {
		review.Imports = append(review.Imports, track.Import{
			Tool: taken.Tool, File: taken.File, Others: taken.Others, Foreign: taken.Foreign,
		})
	}
	return review
}
