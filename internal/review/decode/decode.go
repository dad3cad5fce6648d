// Package decode turns the bytes of a change into the text that its author sees: UTF-16 and older
// encodings become UTF-8, and a notebook becomes its cells. Lines keep the numbers that an editor gives them.
//
// Every source of a change passes its files and trees through here, so all that follows reads the same text.
package decode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/diff"
)

// File rewrites a file section's hunks where its bytes are not the text to review, and notes
// what it did. base and head give the bytes of the two sides. Either may be nil, or lack the file.
func File(f *diff.File, base, head diff.Tree) {
	switch {
	case f.Opaque && f.Size == 0:
		warnIfOpaqueText(f)
		return
	case len(f.Hunks) == 0:
		return
	case IsNotebook(f.Path):
		decodeNotebook(f, sides{f, base, head})
		return
	case slices.ContainsFunc(f.Hunks, mayBeWide):
		decodeWide(f, sides{f, base, head})
	case slices.ContainsFunc(f.Hunks, isNotUTF8):
		endings := describeEndings(f) // once decoded, two lines may differ in nothing
		decodeLegacy(f, sides{f, base, head})
		addNote(f, endings)
		return
	}
	addNote(f, describeEndings(f))
}

func mayBeWide(h diff.Hunk) bool {
	firstLine := h.Body[1:]
	return strings.Contains(h.Body, "\x00") ||
		strings.HasPrefix(firstLine, utf16LE.mark) || strings.HasPrefix(firstLine, utf16BE.mark)
}

func isNotUTF8(h diff.Hunk) bool { return !utf8.ValidString(h.Body) || !utf8.ValidString(h.Section) }

func addNote(f *diff.File, note string) {
	if f.Note != "" && note != "" {
		f.Note += "; "
	}
	f.Note += note
}

// sides reads the two versions of a changed file.
type sides struct {
	file       *diff.File
	base, head diff.Tree
}

// read returns the start of each side. A side that the change lacks is empty.
func (s sides) read(limit int) (before, after []byte, err error) {
	if s.file.Size > diff.MaxSize {
		// A patch's sides are built from its hunks. These are cut short, and would give a file that lacks its end.
		hunks := s.file.Hunks
		s.file.Hunks = nil
		defer func() { s.file.Hunks = hunks }()
	}
	readSide := func(tree diff.Tree, name string, absent bool) ([]byte, error) {
		switch {
		case absent:
			return nil, nil
		case tree == nil:
			return nil, errors.New("only its hunks are known")
		}
		return tree.Read(name, limit)
	}
	before, beforeErr := readSide(s.base, cmp.Or(s.file.OldPath, s.file.Path), s.file.Kind == diff.Added)
	after, afterErr := readSide(s.head, s.file.Path, s.file.Kind == diff.Deleted)
	return before, after, errors.Join(beforeErr, afterErr)
}

// readWhole fails for a side that is too large to hold.
func (s sides) readWhole() (before, after []byte, err error) {
	before, after, err = s.read(largestFile + 1)
	if err == nil && max(len(before), len(after)) > largestFile {
		err = fmt.Errorf("it is over %d MB", largestFile>>20)
	}
	return before, after, err
}

func decodeWide(f *diff.File, s sides) {
	// Most files with a zero byte are pictures and the like, which their start shows.
	before, after, err := s.read(sampleBytes)
	_, wasWide := wideEncodingOf(before)
	_, isWide := wideEncodingOf(after)
	if err == nil && !wasWide && !isWide {
		return
	}
	before, after, err = s.readWhole()
	if err != nil {
		decodeWideHunks(f)
		return
	}
	old, now := Bytes(before), Bytes(after)
	setHunks(f, compare(plainView(old.Content), plainView(now.Content)))
	f.Added, f.Deleted = countLines(f.Hunks)
	noteEncodings(f, old, now)
}

// decodeLegacy keeps git's hunks, since their lines are the text's own.
func decodeLegacy(f *diff.File, s sides) {
	before, after, err := s.readWhole()
	if err != nil {
		before, after = shownSide(f.Hunks, '+'), shownSide(f.Hunks, '-')
	}
	if bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0 {
		return // [Tree] does not decode a file with a zero byte either.
	}
	if utf8.Valid(before) && utf8.Valid(after) {
		return // git cut a hunk's heading in the middle of a character
	}
	var encodings [2]legacyEncoding
	var texts [2]Text
	for i, data := range [][]byte{before, after} {
		texts[i].raw = data
		if !utf8.Valid(data) {
			encodings[i] = legacyEncodingOf(data)
			texts[i].Encoding, texts[i].Doubtful = encodings[i].name, encodings[i].doubtful
		}
	}
	// A side that is UTF-8 has no line for its decoder to change, so any will do.
	old, now := cmp.Or(encodings[0], encodings[1]), cmp.Or(encodings[1], encodings[0])
	hunks := slices.Clone(f.Hunks)
	for i, h := range hunks {
		var body strings.Builder
		for line := range strings.Lines(h.Body) {
			if line[0] == '-' {
				body.WriteString(old.decode(line))
			} else {
				body.WriteString(now.decode(line))
			}
		}
		hunks[i].Body, hunks[i].Section = body.String(), old.decode(h.Section)
	}
	if f.Size <= diff.MaxSize { // past that, the hunks are not all here
		setHunks(f, hunks)
	}
	noteEncodings(f, texts[0], texts[1])
}

func noteEncodings(f *diff.File, old, now Text) {
	f.Encoding = cmp.Or(now.Encoding, old.Encoding)
	twoSided := f.Kind != diff.Added && f.Kind != diff.Deleted
	// ASCII is in every legacy encoding, and two guesses that differ say little about the file.
	isUTF8 := func(t Text) bool { return t.Encoding == "" && !isASCII(string(t.raw)) }
	isCertain := old.wide != nil || now.wide != nil || isUTF8(old) || isUTF8(now)
	if twoSided && old.Encoding != now.Encoding && isCertain {
		addNote(f, "its encoding changes from "+cmp.Or(old.Encoding, "UTF-8")+" to "+cmp.Or(now.Encoding, "UTF-8"))
	} else {
		addNote(f, "decoded from "+f.Encoding)
	}
	deletedAndDoubtful := f.Kind == diff.Deleted && now.Encoding == "" && old.Doubtful
	if now.Doubtful || deletedAndDoubtful {
		f.Warning = "read as " + f.Encoding + " for want of a better guess, so letters outside ASCII may be wrong; " +
			"UTF-8 needs no guess"
	}
}

const outputsNote = "a notebook: its cells' outputs are left out"

func decodeNotebook(f *diff.File, s sides) {
	before, after, err := s.readWhole()
	if err != nil {
		leaveOutPictures(f)
		return
	}
	old, now := Bytes(before), Bytes(after)
	oldView, newView := notebookView(old.Content), notebookView(now.Content)
	withOutputs := compare(plainView(withoutPictures(old.Content)), plainView(withoutPictures(now.Content)))
	f.Omitted = addedAndCut(withOutputs, newView)
	setHunks(f, compare(oldView, newView))
	if old.Encoding != "" || now.Encoding != "" {
		noteEncodings(f, old, now)
	}
	switch {
	case f.Kind != diff.Deleted && newView.hidden == nil:
		addNote(f, "a notebook that is not valid JSON: only its pictures are left out")
	case len(f.Hunks) == 0:
		addNote(f, outputsNote+", and nothing else changes")
	default:
		addNote(f, outputsNote)
	}
}

// shownSide joins the lines of some hunks that lack a marker.
func shownSide(hunks []diff.Hunk, without byte) (side []byte) {
	for _, h := range hunks {
		for line := range strings.Lines(h.Body) {
			if line[0] != without {
				side = append(side, line[1:]...)
			}
		}
	}
	return side
}
