package decode

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
)

// This file does what can be done for a file of which a patch shows only some hunks, or none.

// decodeWideHunks decodes each hunk by itself. It leaves the file alone unless all of them are UTF-16.
func decodeWideHunks(f *diff.File) {
	if f.Size > diff.MaxSize {
		if _, isWide := wideEncodingOf(shownSide(f.Hunks[:1], '-')); isWide {
			f.Warning = "text that is too large to decode, so it counts as binary; add it to exclude, or save it as UTF-8"
		}
		return
	}
	var hunks []diff.Hunk
	name := ""
	for _, h := range f.Hunks {
		var texts [2]string
		for i, without := range []byte("+-") {
			side := shownSide([]diff.Hunk{h}, without)
			if len(side) == 0 {
				continue
			}
			w, aligned, ok := wideEncodingOfHunk(side)
			if !ok {
				return
			}
			name, texts[i] = w.name, w.decode(aligned)
		}
		for _, decoded := range compare(plainView(texts[0]), plainView(texts[1])) {
			decoded.OldStart += max(h.OldStart-1, 0)
			decoded.NewStart += max(h.NewStart-1, 0)
			hunks = append(hunks, decoded)
		}
	}
	setHunks(f, hunks)
	f.Added, f.Deleted = countLines(hunks)
	f.Encoding = name
	addNote(f, "decoded from "+name)
	f.Warning = "decoded from the patch alone, so line numbers may be too high; review it in a repository that the patch fits"
}

// wideEncodingOfHunk returns the encoding of one side of a hunk, and its bytes from the first whole character on.
// Git cuts UTF-16LE between the two bytes of a line feed, so a hunk may start with half of one.
func wideEncodingOfHunk(side []byte) (w wideEncoding, aligned []byte, ok bool) {
	if side[0] == 0 {
		// Read out of step, ASCII is the same, but a space after any other letter is lost.
		little, big := utf16LE.decode(side[1:]), utf16BE.decode(side)
		if countSpaces(little) >= countSpaces(big) {
			side = side[1:]
		}
	}
	if bytes.Equal(side, []byte("\n")) { // only the last byte of the file
		return utf16LE, nil, true
	}
	w, ok = wideEncodingOf(side)
	return w, side, ok
}

func countSpaces(text string) int {
	text = strings.TrimRight(text, "\r\n")
	return strings.Count(text, " ") + strings.Count(text, "\r") + strings.Count(text, "\n")
}

// leaveOutPictures is for a notebook whose hunks cannot be told apart into source and outputs.
func leaveOutPictures(f *diff.File) {
	if f.Size > diff.MaxSize {
		return
	}
	hunks := slices.Clone(f.Hunks)
	for i := range hunks {
		hunks[i].Body = withoutPictures(hunks[i].Body)
	}
	if !slices.Equal(hunks, f.Hunks) {
		setHunks(f, hunks)
		addNote(f, "a notebook: its pictures are left out")
	}
}

var binaryExtensions = strings.Fields(`.png .jpg .jpeg .gif .webp .avif .ico .icns .bmp .tif .tiff .pdf
	.woff .woff2 .ttf .otf .eot .zip .gz .tgz .bz2 .xz .zst .jar .mp3 .mp4 .wav .ogg .webm .mov
	.wasm .exe .dll .so .dylib .a .class .bin`)

// warnIfOpaqueText is for a file that a patch calls binary, as git calls all that is in UTF-16.
func warnIfOpaqueText(f *diff.File) {
	if f.Kind != diff.Deleted && !slices.Contains(binaryExtensions, strings.ToLower(path.Ext(f.Path))) {
		f.Warning = "called binary by the patch, and so not read; for text such as UTF-16, make the patch with git diff --text"
	}
}
