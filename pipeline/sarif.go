package pipeline

import (
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/internal/review/linters"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/report"
)

// A SARIF is a file of other tools' results, made on the content that is reviewed.
type SARIF struct {
	// Name tells the file from others of the same tool, and is stored in the report.
	Name string
	Data []byte
	// Root is the repository's absolute path where the tools ran, if that is known. Folders
	// are those, from the root, that they may have run in, likeliest first.
	Root    string
	Folders []string
	// Checkout, if set, returns a file as the tools saw it: empty if they had no such file, and
	// nil if that is not known. Where it has the change and other edits too, as after a merge with
	// a newer base, their results are moved to the change's own line numbers.
	Checkout func(path string) []byte
}

// Check returns the error for which [NewPlan] would refuse the file, with any secret masked.
func (s SARIF) Check(rules Rules) error {
	_, err := s.read(rules)
	return err
}

func (s SARIF) read(rules Rules) (linters.Log, error) {
	const longest = 600
	runs, err := linters.Parse(s.Data)
	if err != nil {
		why := mask.New(nil, rules.Secrets).Any(err.Error())
		return linters.Log{}, fmt.Errorf("cannot import %s: %s", s.Name, shorten.Text(why, longest))
	}
	return linters.Log{Runs: runs, Name: s.Name, Root: s.Root, Folders: s.Folders, Checkout: s.Checkout}, nil
}

func (req *Request) readSARIF() (logs []linters.Log, err error) {
	for _, file := range req.SARIF {
		log, err := file.read(req.Rules)
		if err != nil {
			return nil, err
		}
		logs = append(logs, log)
	}
	return logs, nil
}

// importSARIF adds other tools' results to the survey.
func (p *Plan) importSARIF(logs []linters.Log) (err error) {
	ownNames := []string{report.RulesLens, report.SynthesisLens, report.CheckLens}
	reserved := slices.Concat(p.req.Policy.Known, p.req.lensIDs(), ownNames)
	p.survey.imports, err = linters.Take(logs, p.survey.code, reserved)
	for _, taken := range p.survey.imports {
		for _, warning := range taken.Warnings {
			p.progress.warn("%s", warning)
		}
	}
	return err
}

// linted returns the findings of other tools.
func (s *survey) linted() (findings []report.Finding) {
	for _, taken := range s.imports {
		findings = append(findings, taken.Findings...)
	}
	return findings
}

// lintedAndListed returns the findings of other tools that the report will list. Lenses are told
// only of these, so that they are still free to report the rest.
func (s *survey) lintedAndListed() []report.Finding {
	listed, _ := report.Merge(s.linted(), s.req.MinSeverity)
	return listed
}
