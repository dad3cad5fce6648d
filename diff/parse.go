package diff

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// MaxSize is the most hunk text, in bytes, that one review takes. Past it a
// [File] keeps its counts but not all of its hunks.
const MaxSize = 10 << 20

// Parse reads the output of git diff, git format-patch, git log -p or diff -u.
// It is strict where patch tools are lenient: whatever looks like part of a
// change and cannot be read is an error naming the line, since a part passed
// over would go unreviewed.
//
// If visit is not nil it sees each file section as soon as it has been read. It
// may set Hunks to nil to free them, or return an error to stop.
func Parse(r io.Reader, visit func(*File) error) ([]*File, error) {
	s := newScanner(r)
	var all series
	blank := true
	for !s.eof {
		blank = blank && len(bytes.TrimSpace(s.line)) == 0
		f, err := readSection(s)
		if err != nil {
			return nil, err
		}
		if f == nil {
			s.next()
			continue
		}
		if visit != nil {
			if err := visit(f); err != nil {
				return nil, err
			}
		}
		all.add(f)
	}
	if s.err != nil {
		return nil, s.err
	}
	if len(all.files) == 0 && !blank {
		return nil, errors.New(`line 1: this is not a patch: no "diff --git" or "---" and "+++" lines; ` +
			`make one with git diff or diff -u`)
	}
	return all.files, nil
}

// readSection reads the file section that starts at the current line. It
// returns nil at prose, such as a commit message.
func readSection(s *scanner) (*File, error) {
	crlf := bytes.HasSuffix(s.line, []byte("\r"))
	var h header
	switch {
	case bytes.Contains(s.line, []byte("\r+++ ")):
		return nil, s.errorf("the patch's lines end in CR alone; save it with LF or CRLF")
	case s.startsWith("\x1b[") && bytes.Contains(s.line, []byte("mdiff --git ")):
		return nil, s.errorf("the patch has colour codes; make it with --no-color")
	case s.startsWith("diff --git "):
		h.readGit(s)
	case s.startsWith("--- ") && s.nextStartsWith("+++ "):
		h.readNames(s)
	case s.startsWith("Binary files ") && strings.HasSuffix(s.text(), " differ"):
		h.readBinaryNotice(s)
	case s.startsWith("diff --cc ") || s.startsWith("diff --combined "):
		return nil, s.errorf("a combined diff of a merge cannot be read; use git diff BASE...HEAD")
	case s.startsWith("Only in ") && strings.Contains(s.text(), ": "):
		return nil, s.errorf("the patch names a file but leaves out its content; make it with diff -ruN")
	case s.startsWith("Submodule ") && submoduleLog.Match(s.line):
		return nil, s.errorf("a submodule summary cannot be read; make the patch with --submodule=short")
	case hunkHeader.Match(s.line):
		return nil, s.errorf("a hunk that belongs to no file; the lines before it are damaged, so make the patch again")
	default:
		return nil, nil
	}

	f := h.file()
	if f.Path == "" {
		return nil, s.errorf("the file header before this line has no readable name; make the patch again")
	}
	sum := sha256.New()
	for s.startsWith("@@ ") {
		if err := readHunk(s, f, crlf, sum); err != nil {
			return nil, err
		}
	}
	if f.Size == 0 && h.promisesHunks() {
		return nil, s.errorf("the patch is cut off: %q has a header but no hunk; make the patch again", f.Path)
	}
	body := string(sum.Sum(nil))
	if len(f.NewBlob) >= 40 || len(f.OldBlob) >= 40 {
		body = "" // Full blob ids identify the edit, so the digest need not vary with the amount of context.
	}
	f.Digest = digest(f.Path, f.OldPath, string(f.Kind), f.OldMode, f.NewMode, f.OldBlob, f.NewBlob, body)
	return f, nil
}

var (
	hunkHeader   = regexp.MustCompile(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?`)
	submoduleLog = regexp.MustCompile(` [0-9a-f]{7,}\.\.\.?[0-9a-f]{7,}`)
)

// readHunk adds the hunk at the current line to f, and its text to sum. crlf is set if the patch itself has CRLF endings.
func readHunk(s *scanner, f *File, crlf bool, sum hash.Hash) error {
	m := hunkHeader.FindStringSubmatch(s.text())
	if m == nil {
		return s.errorf("unreadable hunk header in %q; make the patch again", f.Path)
	}
	h := Hunk{OldStart: parseNumber(m[1]), NewStart: parseNumber(m[3]), Section: s.text()[len(m[0]):]}
	oldLeft, newLeft, start := parseNumber(m[2]), parseNumber(m[4]), s.number
	sum.Write([]byte(m[0]))

	var body strings.Builder
	for s.next(); oldLeft > 0 || newLeft > 0 || s.startsWith(`\`); s.next() {
		line := s.line
		if crlf {
			line = bytes.TrimSuffix(line, []byte("\r"))
		}
		if len(line) == 0 && !s.eof {
			line = []byte(" ") // editors and mailers strip the space of an empty line
		}
		switch {
		case s.startsWith(`\`): // "\ No newline at end of file"
			sum.Write(line)
			continue
		case !s.eof && line[0] == ' ' && oldLeft > 0 && newLeft > 0:
			oldLeft--
			newLeft--
		case s.startsWith("-") && oldLeft > 0:
			oldLeft--
			f.Deleted++
		case s.startsWith("+") && newLeft > 0:
			newLeft--
			f.Added++
		default:
			return s.errorf("the hunk of %q that starts at line %d is cut off: %d old and %d new lines are missing; "+
				"make the patch again",
				f.Path, start, oldLeft, newLeft)
		}
		sum.Write(line)
		sum.Write([]byte("\n"))
		if f.Size <= MaxSize {
			body.Write(line)
			body.WriteByte('\n')
		}
		f.Size += len(line) + max(s.size-len(s.line), 0) + 1
	}
	if overruns(s) {
		return s.errorf("the hunk of %q that starts at line %d has more lines than its header counts; make the patch again",
			f.Path, start)
	}
	h.Body = body.String()
	if h.Body != "" {
		f.Hunks = append(f.Hunks, h)
	}
	return nil
}

// overruns reports whether the line after a hunk reads as more of that hunk.
func overruns(s *scanner) bool {
	text := strings.TrimRight(s.text(), " \t")
	switch {
	case text == "" || text == "--": // "-- " starts a mail signature
		return false
	case s.startsWith("--- ") && s.nextStartsWith("+++ "):
		return false
	}
	return s.startsWith("+") || s.startsWith("-") || s.startsWith(" ")
}

// parseNumber reads a hunk header's figure. One that is left out means 1.
func parseNumber(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 1
	}
	return n
}
