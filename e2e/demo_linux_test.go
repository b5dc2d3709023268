package e2e

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

func TestDemoSavesItsFileAndLeavesAPicture(t *testing.T) {
	desk := testdesk.Start(t)
	path := filepath.Join(desk.Dir(), "demo.png")
	got := desk.Deskhand().Run("demo", "--picture", path)
	if got.Exit != 0 || !strings.Contains(got.Stdout, "holds exactly the text") {
		t.Fatalf("got %+v", got)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := png.Decode(file); err != nil {
		t.Error(err)
	}
}
