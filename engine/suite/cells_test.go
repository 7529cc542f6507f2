package suite

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"audition/engine/eval"
)

// shown is a value with a number format.
type shown struct {
	value  any
	format string
}

// saveBook writes a workbook with a table on each sheet.
func saveBook(t *testing.T, path string, sheets map[string][][]any) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	for name, rows := range sheets {
		_, err := book.NewSheet(name)
		must(err)
		for r, row := range rows {
			for c, value := range row {
				cell, _ := excelize.CoordinatesToCellName(c+1, r+1)
				formatted, isFormatted := value.(shown)
				if !isFormatted {
					must(book.SetCellValue(name, cell, value))
					continue
				}
				style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &formatted.format})
				must(err)
				must(book.SetCellValue(name, cell, formatted.value))
				must(book.SetCellStyle(name, cell, cell, style))
			}
		}
	}
	must(book.SaveAs(path))
}

func TestIDsAndOrderComeFromValues(t *testing.T) {
	folder{}.enter(t)
	at := func(second int) shown {
		return shown{time.Date(2026, 1, 2, 9, 30, second, 0, time.UTC), "m/d/yy h:mm"}
	}
	header := []any{"conversation_id", "timestamp", "input", "output", "expected", "label"}
	saveBook(t, "r.xlsx", map[string][][]any{"Log": {
		header,
		{1700000000000001, at(25), "b", "x", "x", shown{0.75, "0%"}},
		{1700000000000002, at(0), "c", "x", shown{1234.5, "#,##0.00"}},
		{1700000000000001, at(5), "a", "x", "x"},
		{1700000000000010, at(5), "d", "x", "x"},
		{shown{42, "00000"}, at(5), "e", "x", "x"},
	}})
	s, warnings := mustLoad(t, Options{}, "r.xlsx")
	wantSame(t, "ids"+warnings, idsIn(s), []string{"1700000000000001", "1700000000000002", "1700000000000010", "00042"})
	wantSame(t, "turns", messagesIn(s.Scripts[0]), []string{"a", "b"})
	wantSame(t, "label", s.Scripts[0].Interactions[1].Label, new(0.75))
	wantSame(t, "prose", *s.Scripts[1].Interactions[0].ReferenceReply, "1,234.50")

	saveBook(t, "rounded.xlsx", map[string][][]any{"Log": {header, {1700000000000000, at(0), "a", "x", "x"}, {1700000000000000, at(5), "b", "x", "x"}}})
	wantText(t, mustRefuse(t, Options{}, "rounded.xlsx"), "rounded.xlsx:2:", "lost its last digits")
}

func TestTimesInCSVOrderTurnsOrAreRefused(t *testing.T) {
	for times, problem := range map[[2]string]string{
		{"1/31/26 9:31", "1/31/26 9:30"}:               "",
		{"31.01.2026 09:30:25", "31.01.2026 09:30:05"}: "",
		{"1/2/2026 1:00 PM", "1/2/2026 11:00 AM"}:      "",
		{"2 Feb 2026 09:30", "31-Jan-26 09:30"}:        "",
		{"13/01/2026 0:00", "12/01/2026 23:59"}:        "",
		{"02/01/2026 9:00", "01/02/2026 9:00"}:         "the day or the month first",
	} {
		folder{"r.csv": fmt.Sprintf("conversation_id,timestamp,input,output,expected\nc,%s,b,x,x\nc,%s,a,x,x\n", times[0], times[1])}.enter(t)
		if problem != "" {
			wantText(t, mustRefuse(t, Options{}, "r.csv"), problem)
			continue
		}
		s, _ := mustLoad(t, Options{}, "r.csv")
		wantSame(t, times[0], messagesIn(s.Scripts[0]), []string{"a", "b"})
	}
	const header = "conversation_id,timestamp,input,output,expected\n"
	folder{
		"backwards.csv": header + "c,1/31/26 9:31,c,x,x\nc,1/31/26 9:30,b,x,x\nc,1/31/26 9:30,a,x,x\n",
		"forwards.csv":  header + "c,1/31/26 9:30,a,x,x\nc,1/31/26 9:30,b,x,x\nc,1/31/26 9:31,c,x,x\n",
		"ids.csv":       header + "1.7E+15,,a,x,x\n1.7E+15,,b,x,x\n",
	}.enter(t)
	wantText(t, mustRefuse(t, Options{}, "backwards.csv"), "some have the same time")
	wantText(t, mustRefuse(t, Options{}, "ids.csv"), "ids.csv:2:", "lost its last digits")
	s, _ := mustLoad(t, Options{}, "forwards.csv")
	wantSame(t, "turns", messagesIn(s.Scripts[0]), []string{"a", "b", "c"})
}

const refundScript = botTarget + `scripts:
  - id: refund
    cases: %s
    interactions: [{user_message: "Refund {{amount}}", reference_reply: "{{amount}}", reference_tool_calls: [{tool: refund, arguments: {amount: "{{amount%s}}"}}]}]
`

func TestNumbersInCasesComeFromValues(t *testing.T) {
	amountIn := func(s eval.Suite) string {
		return fmt.Sprint((*s.Scripts[0].Interactions[0].ReferenceToolCalls)[0].Arguments["amount"])
	}
	folder{"s.yaml": fmt.Sprintf(refundScript, "c.xlsx", "")}.enter(t)
	for cell, want := range map[shown][2]string{
		{1234.5, "#,##0.00"}:          {"1,234.50", "1234.5"},
		{25.499, `0.00" days"`}:       {"25.50 days", "25.499"},
		{0.15, "0%"}:                  {"15%", "0.15"},
		{1234, "00000"}:               {"01234", "01234"},
		{46053, "d.m.yyyy"}:           {"31.1.2026", "2026-01-31"},
		{1700000000000001, "General"}: {"1700000000000001", "1700000000000001"},
	} {
		saveBook(t, "c.xlsx", map[string][][]any{"Cases": {{"id", "amount"}, {"a", cell}}})
		s, _ := mustLoad(t, Options{}, "s.yaml")
		turn := s.Scripts[0].Interactions[0]
		wantSame(t, cell.format, []string{turn.UserMessage, *turn.ReferenceReply, amountIn(s)}, []string{"Refund " + want[0], want[0], want[1]})
	}
	for _, c := range []struct{ table, form, want, problem string }{
		{"id;amount\na;25,5", "", "25.5", ""},
		{"id;amount\na;25,5", ":json", "25.5", ""},
		{"id;amount\na;1.234,50", "", "1234.50", ""},
		{"id,amount\na,\"1,234.50\"", "", "1234.50", ""},
		{"id,amount\na,1.234", "", "1.234", ""},
		{"id,amount\na,\"1,2\"", ":raw", "1,2", ""},
		{"id,amount\na,\"25,5\"", "", "", "decimal comma"},
		{"id,amount\na,\u22127.25", "", "-7.25", ""},
		{"id,amount\na,(7.25)", "", "", "negative"},
		{"id;amount\na;1,234", "", "", "may mean 1234 or 1.234"},
		{"id;amount\na;1.234\nb;2,5", "", "", "may mean 1234"},
	} {
		folder{"s.yaml": fmt.Sprintf(refundScript, "c.csv", c.form), "c.csv": c.table}.enter(t)
		if c.problem != "" {
			wantText(t, mustRefuse(t, Options{}, "s.yaml"), "c.csv:2:", c.problem)
			continue
		}
		s, _ := mustLoad(t, Options{}, "s.yaml")
		wantSame(t, c.table, amountIn(s), c.want)
	}
}

func TestASheetCanBeNamed(t *testing.T) {
	folder{"s.yaml": fmt.Sprintf(refundScript, "b.xlsx#Cases", ""), "r.csv": "input,output,expected\nq,a,a"}.enter(t)
	rows := func(id string) [][]any { return [][]any{{"id", "input", "output", "expected"}, {id, "q", "a", "a"}} }
	saveBook(t, "b.xlsx", map[string][][]any{"Jan": rows("j"), "Feb": rows("f"), "Cases": {{"id", "amount"}, {"c", 1}}})
	wantText(t, mustRefuse(t, Options{}, "b.xlsx"), `"Jan"`, `"Feb"`, "--sheet")
	s, _ := mustLoad(t, Options{Sheet: "feb"}, "b.xlsx", "b.xlsx#Jan")
	wantSame(t, "ids", idsIn(s), []string{"f", "j"})
	s, _ = mustLoad(t, Options{}, "b.xlsx#Jan", "s.yaml")
	wantSame(t, "ids", idsIn(s), []string{"j", "refund/c"})
	wantText(t, mustRefuse(t, Options{Sheet: "Mar"}, "b.xlsx"), `has no sheet "Mar"`, `"Feb"`)
	wantText(t, mustRefuse(t, Options{Sheet: "Feb"}, "r.csv"), "no workbook")
}

func TestStyledCellsFarToTheRightCostNothing(t *testing.T) {
	folder{}.enter(t)
	book := excelize.NewFile()
	style, _ := book.NewStyle(&excelize.Style{NumFmt: 2})
	sheet, _ := book.NewStreamWriter("Sheet1")
	_ = sheet.SetRow("A1", []any{"input", "output", "expected"})
	const rows = 300
	cells := make([]any, excelize.MaxColumns)
	cells[0], cells[2], cells[excelize.MaxColumns-1] = "q", "a", excelize.Cell{StyleID: style}
	for row := range rows {
		_ = sheet.SetRow(fmt.Sprint("A", row+2), cells)
	}
	_ = sheet.Flush()
	if err := book.SaveAs("r.xlsx"); err != nil {
		t.Fatal(err)
	}
	var s eval.Suite
	allocations := testing.AllocsPerRun(1, func() { s, _ = mustLoad(t, Options{}, "r.xlsx") })
	if len(s.Scripts) != rows || allocations > 1000*rows {
		t.Errorf("got %d scripts for %.0f allocations", len(s.Scripts), allocations)
	}
}

func TestCasesAreCountedBeforeTheyAreMade(t *testing.T) {
	script := `- {cases: c.csv, interactions: [{user_message: "{{a}}", reference_reply: x}]}` + "\n"
	folder{"c.csv": "a\n" + strings.Repeat("x\n", 10_000), "s.yaml": botTarget + "scripts:\n" + strings.Repeat(script, 500)}.enter(t)
	wantText(t, mustRefuse(t, Options{}, "s.yaml"), "5000000 scripts", "the limit is 1000000")
}

func TestAKeyBeforeANoBreakSpaceIsNoText(t *testing.T) {
	const script = "interactions:\n  - user_message: Note:\u00a0hi\n    agent_reply: x\n    reference_reply:\n      %s\n"
	folder{"bad.yaml": fmt.Sprintf(script, "id:\u00a042"), "good.yaml": fmt.Sprintf(script, "It is 42")}.enter(t)
	wantText(t, mustRefuse(t, Options{}, "bad.yaml"), "bad.yaml:5:", "no-break space")
	mustLoad(t, Options{}, "good.yaml")
}
