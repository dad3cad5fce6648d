package ci

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// The files that the template uploads.
const (
	codeQualityFile = "gl-code-quality-report.json"
	pageFile        = "lensgate-report.html"
)

// A qualityIssue is one entry of GitLab's Code Quality report.
type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// codeQuality lists the findings that are not released. GitLab wants a file and a line for each,
// so one about the whole change is put at the top of its first file.
func codeQuality(r *report.Report) []qualityIssue {
	severities := map[report.Severity]string{report.Critical: "critical", report.High: "major", report.Medium: "minor"}
	firstFile := "."
	if len(r.Files) > 0 {
		firstFile = r.Files[0].Path
	}
	issues := []qualityIssue{}
	// An incomplete review gets an entry of its own, so that it does not read as a clean one.
	if r.Gate.Incomplete || r.Verdict == report.Failed || r.Model == report.NoModel {
		issue := qualityIssue{
			Description: "lensgate did not review all of this change; the job's log says why",
			CheckName:   "lensgate/incomplete", Fingerprint: "lensgate-incomplete", Severity: "info",
		}
		if r.Gate.Decision == report.Hold {
			issue.Severity = "blocker"
		}
		issue.Location.Path = firstFile
		issue.Location.Lines.Begin = 1
		issues = append(issues, issue)
	}
	for _, f := range r.Findings {
		if f.Waived || f.Refuted() {
			continue
		}
		issue := qualityIssue{
			Description: render.Inert(f.Title) + " [" + f.ID + "]", CheckName: "lensgate/" + strings.Join(f.Lenses, "+"),
			Fingerprint: "lensgate-" + f.ID, Severity: cmp.Or(severities[f.Severity], "info"),
		}
		if f.Holds() {
			issue.Severity = "blocker"
		}
		issue.Location.Path = cmp.Or(f.File, firstFile)
		issue.Location.Lines.Begin = max(f.LineStart, 1)
		issues = append(issues, issue)
	}
	return issues
}

// writeGitLabReports leaves no file where there was no review, since an empty list would read as a clean one.
func writeGitLabReports(dir string, result *hosted.Result) error {
	if result.Report == nil {
		return nil
	}
	issues, err := json.Marshal(codeQuality(result.Report))
	if err != nil {
		return err
	}
	return errors.Join(
		replaceFile(filepath.Join(dir, codeQualityFile), issues),
		replaceFile(filepath.Join(dir, pageFile), result.Page),
	)
}

// replaceFile follows no link, since the change may have put one there.
func replaceFile(path string, data []byte) error {
	_ = os.Remove(path) // if it is still there, making it fails
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
