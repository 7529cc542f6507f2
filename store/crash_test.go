package store

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
)

const (
	childRole    = "STORE_TEST_CHILD"
	childDir     = "STORE_TEST_DIR"
	childScripts = 600
)

func child(role, dir string, wrapper ...string) *exec.Cmd {
	args := append(wrapper, os.Args[0])
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), childRole+"="+role, childDir+"="+dir)
	return cmd
}

func runChild(role, dir string) int {
	run := writeOn
	if role == "annotator" {
		run = takeItems
	}
	if err := run(Open(dir)); err != nil {
		fmt.Println(err)
		return 1
	}
	return 0
}

// writeOn resumes the latest session, and prints how many conversations are safe after each commit.
func writeOn(s *Store) error {
	x, err := s.Find("latest")
	if err != nil {
		return err
	}
	w, err := x.Resume()
	if err != nil {
		return err
	}
	for i := childScripts - w.committer.summary().Pending; i < childScripts; i++ {
		if err := w.Record(judged(i, 1)); err != nil {
			_ = w.Close(eval.Completed, "")
			return err
		}
		if w.Flush() == nil {
			fmt.Println(i + 1)
		}
	}
	return w.Close(eval.Completed, "")
}

func takeItems(s *Store) error {
	for {
		items, err := s.Assign("q", fmt.Sprint(os.Getpid()), 2)
		if len(items) == 0 {
			return err
		}
		for _, item := range items {
			fmt.Println(item.ID)
		}
	}
}

// holdsAtLeast checks that a session is interrupted and holds its first conversations whole.
func holdsAtLeast(t *testing.T, x *Session, safe int) {
	t.Helper()
	s := must(x.LoadFolded())(t)
	stored := childScripts - must(x.Header())(t).Summary.Pending
	if s.Status != eval.Interrupted || stored < safe || s.Summary.Pending != childScripts-stored {
		t.Fatalf("%s with %d stored, after %d were safe: %+v", s.Status, stored, safe, s.Summary)
	}
	for i := max(stored-5, 0); i < stored; i++ {
		same(t, s.Conversations[i], judged(i, 1))
	}
}

func unstarted(t *testing.T) (*Store, *Session) {
	s := Open(t.TempDir())
	w := start(t, s, suiteOf(childScripts, 1))
	check(t, w.Close(eval.Interrupted, ""))
	return s, w.Session()
}

func finishAndCompare(t *testing.T, x *Session) {
	w := must(x.Resume())(t)
	for i := childScripts - must(x.Header())(t).Summary.Pending; i < childScripts; i++ {
		check(t, w.Record(judged(i, 1)))
	}
	check(t, w.Close(eval.Completed, ""))
	same(t, must(x.Header())(t).Summary, must(finished(t, Open(t.TempDir()), childScripts).Header())(t).Summary)
}

func TestAKilledWriterLosesNoCommit(t *testing.T) {
	s, x := unstarted(t)
	random := rand.New(rand.NewPCG(3, 4))
	for range 12 {
		cmd := child("writer", s.Dir())
		lines := bufio.NewScanner(must(cmd.StdoutPipe())(t))
		check(t, cmd.Start())
		lines.Scan()
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		check(t, cmd.Process.Kill())
		last := lines.Text()
		for lines.Scan() {
			last = lines.Text()
		}
		_ = cmd.Wait()
		var safe int
		if _, err := fmt.Sscan(last, &safe); err != nil {
			t.Fatalf("the writer said %q", last)
		}
		holdsAtLeast(t, x, safe)
	}
	finishAndCompare(t, x)
}

func TestAFullDiskStopsTheRunAndKeepsWhatWasSaved(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs a shell to limit the size of files")
	}
	s, x := unstarted(t)
	output, err := child("writer", s.Dir(), "sh", "-c", `ulimit -f 1200 && exec "$0"`).Output()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if said := lines[len(lines)-1]; err == nil || len(lines) < 2 || !strings.Contains(said, x.Path()) || !strings.Contains(said, "audition resume") {
		t.Fatalf("the writer ended with %v and said %q", err, said)
	}
	holdsAtLeast(t, x, len(lines)-1)
	finishAndCompare(t, x)
}

func TestProcessesNeverGetTheSameItem(t *testing.T) {
	s := Open(t.TempDir())
	check(t, s.CreateQueue(Queue{Name: "q"}))
	must(s.Enqueue("q", make([]Item, 150)))(t)
	outputs, annotators := make([]strings.Builder, 3), make([]*exec.Cmd, 3)
	for i := range annotators {
		annotators[i] = child("annotator", s.Dir())
		annotators[i].Stdout = &outputs[i]
		check(t, annotators[i].Start())
	}
	var taken []string
	for i, annotator := range annotators {
		check(t, annotator.Wait())
		taken = append(taken, strings.Fields(outputs[i].String())...)
	}
	slices.Sort(taken)
	same(t, len(taken), 150)
	same(t, len(slices.Compact(taken)), 150)
}
