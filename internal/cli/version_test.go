package cli

import (
	"encoding/json"
	"io/fs"
	"testing"

	"deskhand/integrations"
)

func TestThePluginsCarryTheProgramsVersion(t *testing.T) {
	for path, files := range map[string]fs.FS{"dsh/package.json": integrations.DSH, "qwen/qwen-extension.json": integrations.Qwen} {
		var manifest struct{ Version string }
		text, err := fs.ReadFile(files, path)
		if err == nil {
			err = json.Unmarshal(text, &manifest)
		}
		if err != nil || manifest.Version != Version {
			t.Errorf("%s has version %q, not %q (%v)", path, manifest.Version, Version, err)
		}
	}
}
