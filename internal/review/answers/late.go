package answers

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/evidence"
)

// MarkLate marks the minor findings on lines that the same lens, with the same brief,
// model and rules, was shown before.
func (r *PerFile) MarkLate(reading *Reading) {
	for i, f := range reading.Findings {
		changed := r.Code.Change.File(f.File)
		if changed == nil || f.Severity.Blocks() || f.LineStart == 0 {
			continue
		}
		before := r.Cache.latest[readerAndFile{r.readerOf(reading, f.File), f.File}]
		if before == nil {
			continue
		}
		r.Code.VerifyQuote(&f)
		late, now := true, lineSums(changed)
		for n := f.LineStart; late && n <= evidence.LastLine(f); n++ {
			sum := appendLineSum(nil, r.Code.Line(f.File, n))
			// If the file has gained a copy of this line, any of the copies may be the new one.
			late = countCopies(before.Lines, sum) >= max(countCopies(now, sum), 1)
		}
		reading.Findings[i].Late = late
	}
}

// lineSums returns a four-byte checksum for each line that a file's diff shows of its new side.
func lineSums(f *diff.File) (sums []byte) {
	for _, h := range f.Hunks {
		for line := range h.Lines() {
			if line.Op != '-' {
				sums = appendLineSum(sums, line.Text)
			}
		}
	}
	return sums
}

func appendLineSum(sums []byte, line string) []byte {
	return binary.BigEndian.AppendUint32(sums, crc32.ChecksumIEEE([]byte(strings.TrimSpace(line))))
}

func countCopies(sums, sum []byte) (n int) {
	for have := range slices.Chunk(sums, len(sum)) {
		if bytes.Equal(have, sum) {
			n++
		}
	}
	return n
}
