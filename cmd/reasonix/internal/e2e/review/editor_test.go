package review

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// editing opens a file in the editor, on a server under a sub-path.
func editing(t *testing.T, r *rig.Rig, path string) (*browser.Tab, *rig.Session) {
	t.Helper()
	s := r.Serve("--base-path", "/agent")
	c := s.Create(rig.Settings{})
	tab := visit(t, s.Client, c, "?tab=changes")
	tab.OpenFile(path)
	tab.Edit()
	return tab, c
}

func wantFile(t *testing.T, r *rig.Rig, path, want string) {
	t.Helper()
	if got := r.Read(path); got != want {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func TestEditingSurvivesAReloadAndTheModelIsTold(t *testing.T) {
	r := rig.New(t)
	saved := "\ufeff" + strings.ReplaceAll(login, "\n", "\r\n")
	r.Write("auth/login.go", saved)
	model := r.Script(scripted.Text("Seen."))
	tab, c := editing(t, r, "auth/login.go")
	tab.See(".cm-line .hl-key", "package")
	tab.ReplaceLine(`return "/login"`, "return next // 好")
	tab.Click("[data-edit=undo]", "")
	tab.See("#editor [role=status]", "Saved")
	tab.Click("[data-edit=redo]", "")

	tab.Reload()
	tab.See(".cm-line", "return next // 好")
	tab.Click(".panel-tools a", "Close the editor")
	tab.Click("#unsaved a", "auth/login.go")
	tab.See(".cm-line", "return next // 好")
	tab.Click("[data-edit=find]", "")
	tab.Press("next")
	tab.See(".cm-searchMatch", "next")
	audit(tab, "editor")
	wantFile(t, r, "auth/login.go", saved)
	tab.Press("s", kb.ModifierCtrl)
	tab.See("#editor [role=status]", "Saved")
	wantFile(t, r, "auth/login.go", strings.Replace(saved, `return "/login"`, "return next // 好", 1))

	tab.ReplaceLine("package", "package door")
	tab.Press(kb.Home, kb.ModifierShift)
	tab.Until(`getSelection().toString() === "package door"`)
	tab.Compose("men", "门")
	tab.SaveFile()
	holds(t, r.Read("auth/login.go"), "\ufeff门\r\n")
	tab.Reload()
	tab.Until(`document.getElementById("blocks").innerText.split("Saved auth/login.go").length === 2`)

	// With nothing unsaved, the editor follows the disk.
	r.Write("auth/login.go", "package changed\n")
	c.Turn("Look")
	holds(t, model.Last().Text(), "The user edited auth/login.go", "-\treturn \"/login\"\n+\treturn next // 好")
	tab.See(".cm-line", "package changed")
}

func TestASaveOverANewerVersionLosesNeither(t *testing.T) {
	r := rig.New(t)
	r.Write("a.txt", "one\ntwo\nthree\n")
	r.Script()
	tab, _ := editing(t, r, "a.txt")
	overtake := func(old, mine, theirs, choice string) {
		t.Helper()
		tab.ReplaceLine(old, mine)
		r.Write("a.txt", theirs)
		tab.Click("#editor [data-edit=save]", "")
		tab.See("#overtaken .added", mine)
		wantFile(t, r, "a.txt", theirs)
		if choice == "Keep both changes" {
			audit(tab, "overtaken")
		} else {
			tab.Gone("#overtaken button", "Keep both changes")
		}
		tab.Click("#overtaken button", choice)
		tab.See("#editor [role=status]", "Saved")
	}
	restore := func(toast, want string) {
		t.Helper()
		tab.See(".toast", toast)
		tab.Click(".toast button", "Restore")
		tab.Toasted("Taken back: " + toast)
		wantFile(t, r, "a.txt", want)
		tab.Reload()
		tab.See(".cm-line", strings.Fields(want)[0])
	}
	overtake("one", "mine", "one\ntwo\ntheirs\n", "Keep both changes")
	wantFile(t, r, "a.txt", "mine\ntwo\ntheirs\n")
	tab.See(".cm-line", "theirs")
	tab.Reload()

	overtake("mine", "left", "right\ntwo\ntheirs\n", "Save mine")
	wantFile(t, r, "a.txt", "left\ntwo\ntheirs\n")
	restore("Saved a.txt", "right\ntwo\ntheirs\n")

	overtake("right", "up", "down\n", "Take the disk's")
	tab.See(".cm-line", "down")
	restore("Discarded unsaved changes to a.txt", "up\ntwo\ntheirs\n")

	// Another tab that saves the file takes the stored draft with it.
	tab.ReplaceLine("up", "aside")
	browser.Eval[bool](tab, `localStorage.clear(), true`)
	tab.Click(".panel-tools a", "Close the editor")
	tab.Click(".toast button", "Restore")
	tab.Toasted("Taken back: Discarded unsaved changes to a.txt")
	wantFile(t, r, "a.txt", "aside\ntwo\ntheirs\n")
}

func TestEditingALegacyFileInChineseOnAPhone(t *testing.T) {
	r := rig.New(t)
	r.Write("menu.txt", "caf\xe9 cr\xe8me\r\nstray\rreturn\nprice\r\n")
	r.Script()
	tab, _ := editing(t, r, "menu.txt")
	browser.Eval[string](tab, `document.cookie = "reasonix_language=zh; path=/agent"`)
	tab.Phone()
	tab.Reload()
	tab.See(".editor-note", "编码")
	tab.ReplaceLine("price", "价格")
	tab.Click("#editor [data-edit=save]", "")
	tab.See(".editor-problem", "windows-1252")
	tab.Audit("refused")
	tab.ReplaceLine("价格", "thé")
	tab.SaveFile()
	wantFile(t, r, "menu.txt", "caf\xe9 cr\xe8me\r\nstray\rreturn\nth\xe9\r\n")
}

func TestCreateRenameUploadAndDelete(t *testing.T) {
	r := repository(t)
	r.Script()
	s := r.Serve("--base-path", "/agent")
	tab := visit(t, s.Client, s.Create(rig.Settings{}), "?tab=files")
	tab.Click(".tree .enter", "auth")
	tab.See(".crumbs", "auth")
	tab.Click(".panel-tools button", "New file")
	tab.Press("login.go" + kb.Enter)
	tab.See(".form-error", "is there already")
	audit(tab, "new")
	tab.Fill("dialog [name=name]", "docs/new #1.md")
	tab.Press(kb.Enter)
	tab.See(".cm-focused", "")
	tab.Press("Hello")
	tab.SaveFile()

	tab.Click(".panel-tools a", "Close the editor")
	tab.Click(".panel-tools button", "More actions")
	tab.Audit("menu")
	tab.Click("#file-menu button", "Rename")
	tab.Fill("dialog [name=name]", "notes/hello.md")
	tab.Press(kb.Enter)
	tab.See(".crumbs", "hello.md")
	wantFile(t, r, "notes/hello.md", "Hello")

	tab.Click(".crumbs a", "notes")
	tab.See("[data-upload]", "")
	browser.Eval[bool](tab, `{
		const [picked, input] = [new DataTransfer(), document.getElementById("upload")];
		picked.items.add(new File([new Uint8Array(3 << 20)], "图.bin"));
		input.files = picked.files;
		input.dispatchEvent(new Event("change"));
	}`)
	tab.See(".tree a", "图.bin")
	tab.Click(".panel-tools button", "More actions")
	tab.Click("#file-menu button", "Delete")
	tab.See(".toast", "Deleted notes")
	tab.See(".tree summary", "auth")
	if r.Exists("notes") || r.Exists("docs/new #1.md") {
		t.Error("the folder or the old name is still there")
	}
	tab.Click(".toast button", "Restore")
	tab.See(".tree summary", "notes")
	if size := len(r.Read("notes/图.bin")); size != 3<<20 {
		t.Errorf("the upload came back with %d bytes", size)
	}
}

func TestFindingFilesAndShowingPictures(t *testing.T) {
	r := rig.New(t)
	var picture bytes.Buffer
	png.Encode(&picture, image.NewGray(image.Rect(0, 0, 900, 200)))
	r.Write("out/my chart.png", picture.String())
	r.Write("sign.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="70" height="10"/>`)
	r.Write("app/http/user_controller.go", "package http\n")
	r.Write("private/user_controller.go", "")
	r.Configure("[sandbox]\nforbid_read = [\"private\"]")
	r.Script(scripted.Text(fmt.Sprintf("![The chart](out/my%%20chart.png)\n\n![](%s) ![far](//elsewhere.invalid/a.png)", r.Path("sign.svg"))))
	s := r.Serve("--base-path", "/agent")
	c := s.Create(rig.Settings{})
	c.Turn("Draw it")
	tab := visit(t, s.Client, c, "")
	tab.Until(`[...document.querySelectorAll(".reply img")].map((image) => image.naturalWidth).join() === "900,70"`)
	audit(tab, "picture")

	tab.Fill("#text", "@usrctl")
	if offered := tab.See("#completions", "app/http/user_controller.go"); strings.Contains(offered, "private") {
		t.Errorf("a hidden file is offered: %s", offered)
	}
	tab.Press(kb.Enter)
	tab.Until(`document.getElementById("text").value === "@app/http/user_controller.go "`)
	tab.Press("k", kb.ModifierCtrl)
	tab.Press("usrctl")
	tab.See("#palette [aria-selected=true]", "user_controller.go")
	tab.Audit("palette")
	tab.Press(kb.Enter)
	tab.See("#L1", "package http")
	if browser.Eval[bool](tab, `performance.getEntriesByType("resource").some(({ name }) => name.includes("codemirror"))`) {
		t.Error("the editor was loaded before its first use")
	}
}
