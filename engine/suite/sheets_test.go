package suite

import (
	"errors"
	"testing"

	"github.com/xuri/excelize/v2"

	"audition/engine/eval"
)

func messagesIn(script eval.Script) []string {
	return namesOf(script.Interactions, func(turn eval.Interaction) string { return turn.UserMessage })
}

func TestRowsThatShareAConversationAreOneScript(t *testing.T) {
	for _, text := range []string{
		"Conversation ID,Turn,input,output,expected\nc1,10,b,y,y\nc2,1,c,z,z\nc1,2,a,x,x\n",
		"conversation_id,Created At,input,output,expected\nc1,2026-01-02 09:00,b,y,y\nc2,,c,z,z\nc1,2026-01-01 10:00,a,x,x\n",
		"conversationId,input,output,expected\nc1,a,x,x\nc2,c,z,z\nc1,b,y,y\n",
		"conversation_id,turn,input,output,expected\nc1,1,a,x,x\n,2,b,y,y\nc2,1,c,z,z\n",
	} {
		folder{"r.csv": text}.enter(t)
		s, warnings := mustLoad(t, Options{}, "r.csv")
		wantSame(t, "ids"+warnings, idsIn(s), []string{"c1", "c2"})
		wantSame(t, "turns", messagesIn(s.Scripts[0]), []string{"a", "b"})
		rows, _, err := LoadRows("r.csv", Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantSame(t, "history", rows[1].History, []eval.Message{{Role: "user", Content: "a"}, {Role: "assistant", Content: "x"}})
	}
	folder{"id.csv": "id,input,output,expected\nc1,a,x,x\nc1,b,y,y\n", "twice.csv": "conversation_id,turn,input,output\nc,1,a,x\nc,1,b,y\n"}.enter(t)
	_, warnings := mustLoad(t, Options{}, "id.csv")
	wantText(t, warnings, `id.csv:3: the id "c1" is also on line 2`, "conversation_id")
	s, _ := mustLoad(t, Options{Columns: []string{"conversation_id=id"}}, "id.csv")
	wantSame(t, "joined", idsIn(s), []string{"c1"})
	wantText(t, mustRefuse(t, Options{}, "twice.csv"), "twice.csv:3: line 2 is also turn 1")
}

func TestListsInACell(t *testing.T) {
	for _, cell := range []string{`"['d1', 'd2']"`, `"[""d1"",""d2""]"`, "\"['d1'\n 'd2']\"", "d1|d2", `"d1, d2"`, `"[d1, d2]"`} {
		folder{"r.csv": "input,output,expected,tags,reference_contexts\nq,a,a," + cell + "," + cell}.enter(t)
		s, _ := mustLoad(t, Options{Tags: []string{"d2"}}, "r.csv")
		wantSame(t, cell, s.Scripts[0].Interactions[0].ReferenceContexts, []string{"d1", "d2"})
	}
	for _, c := range []struct {
		column, cell, warning string
		want                  []eval.Context
	}{
		{"contexts", `"[""it's"", 'caf\xe9\n']"`, "", []eval.Context{{Text: "it's"}, {Text: "café\n"}}},
		{"retrieval_context", "One a.|Two b.", "", []eval.Context{{Text: "One a."}, {Text: "Two b."}}},
		{"retrieval_context", "| a | b |", "has a |", []eval.Context{{Text: "| a | b |"}}},
		{"context", "a|b", "has a |", []eval.Context{{Text: "a|b"}}},
		{"context", "[1] Smith", "", []eval.Context{{Text: "[1] Smith"}}},
		{"context", "['cut", "cannot be read", []eval.Context{{Text: "['cut"}}},
	} {
		folder{"r.csv": "input,output,expected," + c.column + "\nq,a,a," + c.cell}.enter(t)
		s, warnings := mustLoad(t, Options{}, "r.csv")
		wantSame(t, c.cell, s.Scripts[0].Interactions[0].Recorded.Contexts, c.want)
		wantText(t, warnings, c.warning)
	}
}

func TestOtherNamesForColumns(t *testing.T) {
	for text, columns := range map[string][]string{
		"query,response,Expected Answer\nq,a,e":        nil,
		"question,answer,ground_truth\nq,a,e":          nil,
		"query,input,output,ideal,expected\nx,q,a,x,e": nil,
		"Frage,Antwort,Soll,input\nq,a,e,x":            {"input=frage", "output=Antwort", "reference=Soll"},
	} {
		folder{"r.csv": text}.enter(t)
		s, _ := mustLoad(t, Options{Columns: columns}, "r.csv")
		wantSame(t, text, s.Scripts[0].Interactions, []eval.Interaction{{UserMessage: "q", ReferenceReply: new("e"), Recorded: &eval.Reply{Text: "a"}}})
	}
	folder{"r.csv": "Frage,Soll\nq,e", "r.jsonl": `{"frage": "q", "soll": "e"}`, "gap.csv": "input,output,expected\n,a,a", "w.json": `{"data": [{"input": "q"}]}`}.enter(t)
	wantText(t, mustRefuse(t, Options{}, "r.csv"), "Frage, Soll", "--column input=NAME")
	wantText(t, mustRefuse(t, Options{}, "r.jsonl"), `"frage", "soll"`, "nearest is rows", "--column")
	wantText(t, mustRefuse(t, Options{}, "w.json"), `The list under "data" can be read`)
	wantText(t, mustRefuse(t, Options{Columns: []string{"input=frage", "expected=sol", "frage=input"}}, "r.jsonl"), "has a column sol", "ours comes first")
	_, warnings := mustLoad(t, Options{}, "gap.csv")
	wantText(t, warnings, "gap.csv:2: this row has no input")
}

func TestWorkbooksAreReadAsShown(t *testing.T) {
	folder{"~$r.xlsx": "a lock"}.enter(t)
	book := excelize.NewFile()
	must := func(errs ...error) {
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	percent, styleErr := book.NewStyle(&excelize.Style{NumFmt: 9})
	_, sheetErr := book.NewSheet("Tests")
	must(styleErr, sheetErr, book.SetCellValue("Sheet1", "A1", "Read me"), book.SetCellValue("Tests", "A1", "Title"),
		book.SetSheetRow("Tests", "A3", &[]string{"conversation_id", "input", "output", "expected"}),
		book.SetSheetRow("Tests", "A4", &[]any{"c1", "a", "25%", 0.25}), book.SetCellStyle("Tests", "D4", "D4", percent),
		book.SetSheetRow("Tests", "B5", &[]string{"b"}), book.MergeCell("Tests", "A4", "A5"), book.SaveAs("r.xlsx"))
	s, _ := mustLoad(t, Options{}, ".")
	wantSame(t, "turns", s.Scripts[0].Interactions, []eval.Interaction{
		{UserMessage: "a", ReferenceReply: new("25%"), Recorded: &eval.Reply{Text: "25%"}}, {UserMessage: "b", Recorded: &eval.Reply{}},
	})
	book, err := excelize.OpenFile("r.xlsx") // One that was saved cannot be edited further.
	must(err)
	must(book.SetCellFormula("Tests", "D5", "1+1"), book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}), book.SaveAs("r.xlsx"))
	wantText(t, mustRefuse(t, Options{}, "r.xlsx"), "r.xlsx:5: the formula in D5 has no value")
	must(book.SetSheetRow("Sheet1", "A1", &[]string{"input", "output"}), book.SaveAs("r.xlsx"))
	wantText(t, mustRefuse(t, Options{}, "r.xlsx"), `"Sheet1", "Tests"`)
	wantText(t, mustRefuse(t, Options{}, "~$r.xlsx"), "cannot be read as a workbook")
}
