package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// Built in pieces, so that no scanner takes this file for a leak.
var wideKey = "ghp_" + "q3Tz8Lm1Xc6Vb9Nk4Rw7" + "Yd2Hs5Gf0Jp8Ue3A"

func savedAs(e encoding.Encoding, text string) string {
	saved, err := e.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return saved
}

// byNotepad saves text as Windows does "Unicode".
func byNotepad(text string) string {
	return savedAs(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.ReplaceAll(text, "\n", "\r\n"))
}

func placesOf(r *report.Report) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, fmt.Sprintf("%s %s:%d", f.Severity, f.File, f.LineStart))
	}
	return strings.Join(all, ", ")
}

func reasonFor(r *report.Report, file string) string {
	for _, f := range r.Files {
		if f.Path == file {
			return f.Reason
		}
	}
	return "no such file"
}

// reports answers every lens with one finding, and leaves the second check to its usual script.
func reports(finding map[string]any) func(*modeltest.Call) {
	finding["title"], finding["detail"], finding["category"] = "The value is wrong", "It fails.", "correctness"
	text, _ := json.Marshal(map[string]any{
		"verdict": "needs_work", "security": "none found", "data_integrity": "none found", "findings": []any{finding},
	})
	return func(c *modeltest.Call) {
		if c.Lens == report.CheckLens {
			byMarks(c)
		} else {
			c.Reply(string(text))
		}
	}
}

// everySource reviews what is staged as it is, as a patch, and as a commit.
func (p *project) everySource(exit int, check func(r *report.Report)) {
	p.t.Helper()
	review := func(flags ...string) {
		check(p.review(exit, append(flags, "--lens", "correctness", "--store", p.t.TempDir())...))
	}
	review("--staged")
	p.stdin = p.Git("diff", "--cached", "--text")
	review("--patch", "-")
	p.Commit()
	review("--range", "HEAD~1...HEAD")
}

func TestUTF16IsDecodedForLensesAndRulesUnderAnyName(t *testing.T) {
	const before = "# Њ 上 настройки\n1\n2\n3\n4\n5\nпорт = 80\n"
	const conflict = "<<<<<<< HEAD\nимя = один\n=======\nимя = два\n>>>>>>> topic\n"
	for _, name := range []string{"Module.psd1", "web.config", "requirements.txt"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, byMarks)
			p.Commit(name, byNotepad(before))
			p.Stage(name, byNotepad(before+conflict+"ключ = '"+wideKey+"'\nсрок = 0 // BUG correctness low: zero\n"))
			p.everySource(exitHeld, func(r *report.Report) {
				assert.Equal(t, "findings", placesOf(r), fmt.Sprintf("high %[1]s:8, high %[1]s:13, low %[1]s:14", name))
				assert.Equal(t, "counts", numstat(r), "7\t0\t"+name+"\x00")
				assert.Equal(t, "reason", reasonFor(r, name), "decoded from UTF-16LE")
				assert.Contains(t, p.lastPrompt(), "\n7 порт = 80\n8+<<<<<<< HEAD\n9+имя = один\n", "13+ключ = '[MASKED-SECRET]'\n")
				assert.Lacks(t, p.lastPrompt()+fmt.Sprintf("%+v", r.Findings), wideKey, "<U+0")
			})
		})
	}
}

func TestAPatchThatLacksAWideFileSaysSo(t *testing.T) {
	p := newProject(t, byMarks)
	before := code("v", 20)
	p.Commit("web.config", byNotepad(before), "logo.png", "\x89PNG\x00\x01")
	p.Stage("web.config", byNotepad(before+"ключ = '"+wideKey+"'\n"), "logo.png", "\x89PNG\x00\x02")
	plain, withText := p.Git("diff", "--cached"), p.Git("diff", "--cached", "--text")
	assert.Equal(t, "warnings", strings.Join(p.patch(plain).Warnings, "\n"),
		"web.config is called binary by the patch, and so not read; for text such as UTF-16, make the patch with git diff --text")

	p.Commit("web.config", "other content\n")
	p.stdin = withText
	r := p.review(exitHeld, "--patch", "-", "--lens", "correctness")
	assert.Equal(t, "findings", placesOf(r), "high web.config:21")
	assert.Equal(t, "ledger", ledger(r), "logo.png binary, web.config reviewed")
	assert.Contains(t, fmt.Sprint(r.Warnings), "web.config is decoded from the patch alone")
	assert.Contains(t, p.lastPrompt(), "21+ключ = '[MASKED-SECRET]'\n")
}

func TestLookupsReadDecodedFilesWithTheirSecretsMasked(t *testing.T) {
	p := newProject(t, func(c *modeltest.Call) {
		if strings.Contains(c.Prompt, "## lines with") {
			byMarks(c)
			return
		}
		c.Reply(`{"verdict": "look", "lookups": [{"tool": "read", "path": "web.config", "line": 1}, {"tool": "search", "query": "缓冲区"}]}`)
	})
	p.Commit("web.config", byNotepad("порт = 80\nключ = '"+wideKey+"'\n"), "a.go", "a\n",
		"buf.c", savedAs(simplifiedchinese.GBK, "int n;\n// 如果缓冲区已经满了，就先把数据写到文件里面\n"))
	p.Stage("a.go", "b\n")
	p.staged()
	assert.Contains(t, p.lastPrompt(), "1 порт = 80\n2 ключ = '[MASKED-SECRET]'\n", "## buf.c\n2 // 如果缓冲区已经满了")
}

func TestAFindingThatQuotesALegacyEncodingIsKept(t *testing.T) {
	for name, c := range map[string]struct{ comment, reason, warning string }{
		"detected":   {"检查用户是否有权限访问这个文件，如果没有就返回错误", "decoded from gbk", ""},
		"too little": {"释放", "decoded from windows-1252", "buf.c is read as windows-1252"},
	} {
		t.Run(name, func(t *testing.T) {
			line := "free(buf); // " + c.comment
			p := newProject(t, reports(map[string]any{"severity": "medium", "file": "buf.c", "line_start": 2, "evidence": line}))
			p.Commit("buf.c", "int n;\n")
			p.Stage("buf.c", savedAs(simplifiedchinese.GBK, "int n;\n"+line+"\n"))
			p.everySource(exitPass, func(r *report.Report) {
				assert.Equal(t, "findings", placesOf(r), "medium buf.c:2")
				assert.Equal(t, "reason", reasonFor(r, "buf.c"), c.reason)
				assert.Contains(t, fmt.Sprint(r.Warnings), c.warning)
				assert.Equal(t, "shown as written", strings.Contains(p.lastPrompt(), line), c.warning == "")
			})
		})
	}
}

func TestApplyKeepsAFilesEncoding(t *testing.T) {
	const text = "# 检查用户是否有权限访问这个文件，如果没有就返回错误\nlimit = 1\n# 上\n"
	gbk := func(text string) string { return savedAs(simplifiedchinese.GBK, text) }
	for name, c := range map[string]struct {
		save        func(string) string
		replacement string
		exit        int
	}{
		"UTF-16":                 {byNotepad, "limit = 2 # предел", exitPass},
		"GBK":                    {gbk, "limit = 2", exitPass},
		"GBK, with a new letter": {gbk, "limit = 2 # 限", exitRefused},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, reports(map[string]any{
				"severity": "high", "file": "a.py", "line_start": 2, "evidence": "limit = 1", "replacement": c.replacement,
			}))
			p.Commit("b", "b\n")
			p.Stage("a.py", c.save(text))
			p.want(c.exit, "apply", p.review(exitHeld, "--staged", "--lens", "correctness").Findings[0].ID)
			want := text
			if c.exit == exitPass {
				want = strings.Replace(text, "limit = 1", c.replacement, 1)
			}
			got, _ := os.ReadFile(filepath.Join(p.Dir, "a.py"))
			assert.Equal(t, "file", string(got), c.save(want))
		})
	}
}

func TestALensIsToldOfAChangeOfLineEndings(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("run.sh", "#!/bin/sh\necho hi\n", "win.bat", "a\r\nb\r\n")
	p.Stage("run.sh", "#!/bin/sh\r\necho hi\r\n", "win.bat", "a\r\nc\r\n")
	p.everySource(exitPass, func(*report.Report) {
		assert.Contains(t, p.lastPrompt(),
			"### run.sh (modified) [only its line endings change, from LF to CRLF on 2 lines]\n", "### win.bat (modified)\n")
	})
}

// notebook is as Jupyter saves it. Its one line of source is line 17.
func notebook(source, printed, plot string) string {
	type object = map[string]any
	text, _ := json.MarshalIndent(object{"nbformat": 4, "cells": []object{{
		"cell_type": "code", "execution_count": len(printed), "source": []string{source},
		"outputs": []object{{"data": object{"image/png": plot}, "text": []string{printed}}},
	}}}, "", " ")
	return string(text) + "\n"
}

func TestANotebooksSourceIsReadAndItsOutputsAreLeftOut(t *testing.T) {
	p := newProject(t, byMarks)
	plot := strings.Repeat("iVBORw0KGgoAAAANSUhEUg+/", 5000)
	p.Commit("plot.ipynb", notebook("plot(1)", "one", plot))
	p.Stage("plot.ipynb", notebook(`plot("x") // BUG correctness low: wrong`, "printed "+wideKey, "AAAA"+plot))
	p.everySource(exitHeld, func(r *report.Report) {
		assert.Equal(t, "findings", placesOf(r), "high plot.ipynb:12, low plot.ipynb:17")
		assert.Equal(t, "reason", reasonFor(r, "plot.ipynb"), "a notebook: its cells' outputs are left out")
		assert.Contains(t, p.lastPrompt(), "\n-plot(1)\n17+plot(\"x\") //")
		assert.Lacks(t, p.lastPrompt(), "iVBOR", "printed [", wideKey, "execution_count")
	})

	p.Stage("plot.ipynb", notebook(`plot("x") // BUG correctness low: wrong`, "two", plot))
	assert.Contains(t, reasonFor(p.staged(), "plot.ipynb"), "nothing else changes")
	p.Stage("plot.ipynb", "<<<<<<< HEAD\n"+notebook("a", "b", "c"))
	assert.Equal(t, "a conflict", placesOf(p.review(exitHeld, "--staged", "--lens", "correctness")), "high plot.ipynb:1")
}

func TestALargeDeletionCostsAboutAsMuchAsTheEditBesideIt(t *testing.T) {
	p := newProject(t, byMarks)
	data := strings.Repeat("1042,north,17.5,yes,2020-01-01,ab\n", 13_000)
	p.Commit("data.csv", data, "huge.csv", strings.Repeat(data, 30), "a.go", "a\n", "old.go", code("old", 800))
	p.Stage("a.go", code("a", 3))
	edit := p.staged().Plan.InputTokens
	p.Git("rm", "--quiet", "data.csv")
	p.everySource(exitPass, func(r *report.Report) {
		assert.Equal(t, "reason", reasonFor(r, "data.csv"), "a large deletion: a lens is shown 986 bytes, from 29 of the 13000 removed lines")
		assert.Equal(t, fmt.Sprint(r.Plan.InputTokens, " tokens are near ", edit), r.Plan.InputTokens < edit*7/4, true)
	})

	p.Git("rm", "--quiet", "huge.csv", "old.go")
	assert.Equal(t, "over the size of a change", ledger(p.staged()), "huge.csv reviewed, old.go reviewed")
	assert.Contains(t, p.lastPrompt(), "800-var old799")
}

func TestAFindingIsMovedToTheFileThatHasItsQuote(t *testing.T) {
	for _, headerChanges := range []bool{false, true} {
		t.Run(fmt.Sprint(headerChanges), func(t *testing.T) {
			const bug = "memcpy(b->data, src, n + 1);"
			p := newProject(t, reports(map[string]any{"severity": "medium", "file": "buf.h", "line_start": 1, "evidence": bug}))
			old := bug + "\n" + strings.Repeat("other();\n", 60)
			p.Commit("buf.h", "void put(void);\n", "buf.c", "\n\n"+old)
			if p.Stage("buf.c", "\n\n"+old+bug+"\n"); headerChanges {
				p.Stage("buf.h", "void put(int n);\n")
			}
			assert.Equal(t, "findings", placesOf(p.staged()), "medium buf.c:64")
			assert.Equal(t, "reused", placesOf(p.push(exitPass, "--staged", "--lens", "correctness")), "medium buf.c:64")
		})
	}
}
