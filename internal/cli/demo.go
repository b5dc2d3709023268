package cli

import (
	"errors"
	"fmt"
	"image/png"
	"os"

	"github.com/spf13/cobra"

	"deskhand/internal/demo"
)

func newDemoCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch an agent fill in and save a document on a private desktop (Linux)",
		Long: `Starts a private desktop with two editors. Through MCP it then types into the one
behind and saves it, shows each step with its time, checks the file, and leaves a
picture of the desktop. Your own desktop is not touched.`,
		Example: "  deskhand demo\n  deskhand demo --picture demo.png",
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			binary, err := os.Executable()
			if err != nil {
				return err
			}
			picture, err := demo.Run(cmd.Context(), binary, cmd.OutOrStdout())
			if err != nil {
				return err
			}
			file, err := createPicture(path)
			if err != nil {
				return fmt.Errorf("%w. Give --picture a file that can be written", err)
			}
			if err := errors.Join(png.Encode(file, picture), file.Close()); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "\nPicture:", file.Name())
			return nil
		},
	}
	cmd.Flags().StringVar(&path, "picture", "", "write the picture to this PNG `file` (default: a new temporary file)")
	return cmd
}

func createPicture(path string) (*os.File, error) {
	if path == "" {
		return os.CreateTemp("", "deskhand-demo-*.png")
	}
	return os.Create(path)
}
