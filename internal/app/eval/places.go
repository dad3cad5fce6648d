package eval

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/app/hindsight"
)

// A Place is some lines of a file as the change leaves it, or the whole file if First is 0.
type Place struct {
	File        string
	First, Last int
}

// A writtenPlace gives its lines by their numbers, as in "12-14, 30", or by the Code on one.
type writtenPlace struct {
	File  string `yaml:"file,omitempty"`
	Lines string `yaml:"lines,omitempty"`
	Code  string `yaml:"code,omitempty"`
}

var lineRange = regexp.MustCompile(`^\s*([1-9]\d{0,8})\s*(?:[-–]\s*([1-9]\d{0,8})\s*)?$`)

// read returns the places that are meant. after is nil for a commit, whose files are not read yet.
func (w writtenPlace) read(after map[string][]string) ([]Place, error) {
	switch {
	case w == writtenPlace{}:
		return nil, nil
	case w.File == "":
		return nil, errors.New("a label that has lines or code needs a file")
	case w.Code != "" && (after == nil || w.Lines != ""):
		return nil, errors.New("code is for a case that holds its files, in place of lines")
	case after != nil && w.Lines == "":
		return w.findCode(after[w.File])
	case after != nil && after[w.File] == nil:
		return nil, fmt.Errorf("a label is in %q, which is not among its files", w.File)
	}
	file := path.Clean(w.File)
	if w.Lines == "" {
		return []Place{{File: file}}, nil
	}
	var places []Place
	for part := range strings.SplitSeq(w.Lines, ",") {
		m := lineRange.FindStringSubmatch(part)
		if m == nil {
			return nil, fmt.Errorf(`lines: want numbers such as "12-14, 30", not %q`, w.Lines)
		}
		first, _ := strconv.Atoi(m[1])
		last, err := strconv.Atoi(m[2])
		if err != nil {
			last = first // It is one number, and not a range.
		}
		if last < first {
			return nil, fmt.Errorf("lines: %q ends before it starts", w.Lines)
		}
		places = append(places, Place{file, first, last})
	}
	return places, nil
}

func (w writtenPlace) findCode(lines []string) ([]Place, error) {
	has := func(line string) bool { return strings.Contains(line, w.Code) }
	line := slices.IndexFunc(lines, has) + 1
	if w.Code == "" || line == 0 || slices.ContainsFunc(lines[line:], has) {
		return nil, fmt.Errorf("the code %q must be on exactly one line of %q, as the change leaves it", w.Code, w.File)
	}
	return []Place{{w.File, line, line}}, nil
}

// writePlaces gives one place for each file of some sorted lines. Lines that are close make one range.
func writePlaces(lines []hindsight.Line) []writtenPlace {
	var ranges []Place
	for _, line := range lines {
		last := len(ranges) - 1
		if last >= 0 && ranges[last].File == line.File && line.Number <= ranges[last].Last+lineTolerance+1 {
			ranges[last].Last = line.Number
		} else {
			ranges = append(ranges, Place{line.File, line.Number, line.Number})
		}
	}
	var places []writtenPlace
	for _, r := range ranges {
		text := strconv.Itoa(r.First)
		if r.Last > r.First {
			text += "-" + strconv.Itoa(r.Last)
		}
		last := len(places) - 1
		if last >= 0 && places[last].File == r.File {
			places[last].Lines += ", " + text
		} else {
			places = append(places, writtenPlace{File: r.File, Lines: text})
		}
	}
	return places
}
