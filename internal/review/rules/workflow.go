package rules

import (
	"regexp"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

var (
	workflowFile = regexp.MustCompile(`^\.github/workflows/[^/]+\.ya?ml$|(^|/)action\.ya?ml$`)
	yamlKey      = regexp.MustCompile(`^(\s*(?:- +)?)([\w-]+):(?:\s|$)`)
	// outsideText is event data that anyone who can open an issue or a pull request writes.
	outsideText = regexp.MustCompile(`\$\{\{[^}]*\bgithub\.(head_ref|event\.[\w.*\[\]]*` +
		`(\.title|\.body|\.message|head\.ref|head\.label|head_branch|author\.name|author\.email|page_name))\b[^}]*\}\}`)
	privileged  = regexp.MustCompile(`(?m)^[ +][^#\n]*\b(pull_request_target|workflow_run)\b`)
	headRef     = regexp.MustCompile(`^\s*ref:.*(pull_request\.head\.|head_ref|workflow_run\.head_|refs/pull/)`)
	writeAll    = regexp.MustCompile(`^\s*permissions:\s*["']?write-all`)
	allSecrets  = regexp.MustCompile(`(?i)toJSON\(\s*secrets\s*\)`)
	pipeToShell = regexp.MustCompile(`\b(curl|wget)\b[^|#]*\|\s*(sudo +)?(ba|z)?sh\b`)
)

// A workflowRisk is a pattern on an added line of a workflow.
type workflowRisk struct {
	applies                   func(workflowLine) bool
	severity                  report.Severity
	title, detail, suggestion string
}

type workflowLine struct {
	text       string
	inScript   bool
	privileged bool // the diff shows a trigger that has secrets for a fork's change
	checksOut  bool // the diff shows a checkout of a pull request's head
}

var workflowRisks = []workflowRisk{
	{
		applies:  func(l workflowLine) bool { return l.inScript && outsideText.MatchString(l.text) },
		severity: report.High,
		title:    "Text from outside is pasted into a workflow script, allowing injection",
		detail: "The expression is expanded before the script runs, " +
			"so whoever writes that title, branch name or comment can run commands with the job's token.",
		suggestion: "Pass the value through env, and use the variable in quotes.",
	},
	{
		applies: func(l workflowLine) bool {
			return l.privileged && headRef.MatchString(l.text) || l.checksOut && privileged.MatchString("+"+l.text)
		},
		severity: report.High,
		title:    "A privileged workflow checks out a pull request's code",
		detail: "pull_request_target and workflow_run have secrets and a write token. " +
			"Any later step that builds or runs the checkout hands both to the author of a fork.",
		suggestion: "Use pull_request, or check out the base only.",
	},
	{
		applies: func(l workflowLine) bool {
			return !l.checksOut && privileged.MatchString("+"+l.text) && !strings.Contains(l.text, "github.")
		},
		severity:   report.Medium,
		title:      "The workflow gains a trigger that has secrets for changes from forks",
		detail:     "This is safe only while no step runs anything from the pull request.",
		suggestion: "Make sure that the job checks out the base only.",
	},
	{
		applies:    func(l workflowLine) bool { return allSecrets.MatchString(l.text) },
		severity:   report.High,
		title:      "A step is handed all of the repository's secrets",
		detail:     "Whatever the step runs can read and send every secret, and log masking does not stop that.",
		suggestion: "Pass only the secrets that the step needs, by name.",
	},
	{
		applies:    func(l workflowLine) bool { return writeAll.MatchString(l.text) },
		severity:   report.High,
		title:      "The workflow's token is given write access to everything",
		detail:     "Any step or action in the job could then push code, publish packages and change releases.",
		suggestion: "List the permissions that the job needs.",
	},
	{
		applies:    func(l workflowLine) bool { return pipeToShell.MatchString(l.text) },
		severity:   report.Medium,
		title:      "A download is piped into a shell",
		detail:     "Whoever controls that address runs code in the job.",
		suggestion: "Download a fixed version and verify its checksum.",
	},
}

func findWorkflowRisks(f *diff.File) []report.Finding {
	if !workflowFile.MatchString(f.Path) {
		return nil
	}
	var l workflowLine
	for _, h := range f.Hunks {
		l.privileged = l.privileged || privileged.MatchString(h.Body)
		for line := range h.Lines() {
			l.checksOut = l.checksOut || line.Op != '-' && headRef.MatchString(line.Text)
		}
	}
	var findings []report.Finding
	for _, h := range f.Hunks {
		scriptIndent := -1
		for line := range h.Lines() {
			text := strings.TrimSpace(line.Text)
			if line.Op == '-' || text == "" {
				continue
			}
			// Where the hunk does not show the key above a line, a line that is no
			// key itself is taken for part of a script.
			key := yamlKey.FindStringSubmatch(line.Text)
			l.text = line.Text
			l.inScript = key == nil || scriptIndent >= 0 && len(key[1]) > scriptIndent
			if !l.inScript {
				scriptIndent = -1
				if key[2] == "run" || key[2] == "script" {
					scriptIndent, l.inScript = len(key[1]), true
				}
			}
			isYAMLComment := text[0] == '#' && scriptIndent < 0
			if line.Op != '+' || isYAMLComment {
				continue
			}
			for _, risk := range workflowRisks {
				if risk.applies(l) {
					findings = append(findings, placeOnLine(f, line, report.Finding{
						Severity: risk.severity, Category: "security",
						Title: risk.title, Detail: risk.detail, Suggestion: risk.suggestion,
					}))
				}
			}
		}
	}
	return findings
}
