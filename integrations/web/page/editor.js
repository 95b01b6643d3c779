// The TOML editor. Each file has its own text, selection and undo history.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, Transaction } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const COLOURS = HighlightStyle.define([
  { tag: tags.comment, color: "#8490b4", fontStyle: "italic" },
  { tag: tags.propertyName, color: "#9cc8ff" },
  { tag: tags.string, color: "#a8e690" },
  { tag: tags.number, color: "#ffb878" },
  { tag: tags.atom, color: "var(--gold)" },
]);

const THEME = EditorView.theme(
  {
    "&": { height: "100%", color: "#dde4f5" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "var(--code)", scrollbarColor: "var(--slate) transparent" },
    ".cm-content": { padding: "10px 0" },
    ".cm-gutters": { border: "0", background: "var(--dark)", color: "#6874a0" },
    ".cm-activeLine": { background: "#ffffff0a" },
    ".cm-line:has(.cm-lintRange-error, .cm-lintPoint-error)": { background: "#ff50402e" },
    "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: "#34478a" },
    ".cm-diagnostic": { font: "var(--code)" },
  },
  { dark: true },
);

export class Editor {
  /** Those of the files that are not shown. @type {Map<string, EditorState>} */
  #states = new Map();
  #key = "";
  #view;
  #extensions;

  /**
   * @param {HTMLElement} host
   * @param {(text: string) => void} onEdit
   */
  constructor(host, onEdit) {
    this.#extensions = [
      [lintGutter(), lineNumbers(), history(), drawSelection(), highlightActiveLine(), bracketMatching()],
      [StreamLanguage.define(toml), syntaxHighlighting(COLOURS), THEME],
      // Scrolling sideways is awkward with a finger.
      matchMedia("(pointer: coarse)").matches ? EditorView.lineWrapping : [],
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "The TOML of what is playing" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((one) => one.annotation(Transaction.remote))) onEdit(state.doc.toString());
      }),
      // A dropped file is the page's to open, and not text to insert.
      EditorView.domEventHandlers({ drop: (event) => event.dataTransfer?.types.includes("Files") }),
    ];
    this.#view = new EditorView({ parent: host });
  }

  /**
   * @param {string} key
   * @param {string} text If it is not what the editor last had for that key, another tab has changed it.
   */
  show(key, text) {
    if (key !== this.#key) {
      this.#states.set(this.#key, this.#view.state);
      this.#view.setState(this.#states.get(key) ?? EditorState.create({ doc: text, extensions: this.#extensions }));
      this.#view.dispatch({ scrollIntoView: true });
      this.#key = key;
    }
    if (text !== this.#view.state.doc.toString()) this.#replace(text, Transaction.remote.of(true));
  }

  /** As one edit, which can be undone. @param {string} text */
  reset(text) {
    this.#replace(text, isolateHistory.of("full"));
  }

  /** @param {string} key */
  forget(key) {
    this.#states.delete(key);
  }

  /**
   * Marks the word at a place, or with no place takes the mark away.
   * @param {[line: number, column: number] | null} place
   * @param {string} message
   */
  mark(place, message) {
    const { state } = this.#view;
    const marks = [];
    if (place) {
      const line = state.doc.line(Math.min(place[0], state.doc.lines));
      // The engine counts characters, and the editor UTF-16 units.
      const before = [...line.text].slice(0, place[1] - 1).join("").length;
      const word = line.text.slice(before).match(/^("[^"]*"?|'[^']*'?|\[.*\]|[^\s,\]}]+|.?)/)?.[0] ?? "";
      marks.push({ from: line.from + before, to: line.from + before + word.length, message });
    }
    this.#view.dispatch(
      setDiagnostics(
        state,
        marks.map((mark) => ({ ...mark, severity: "error" })),
      ),
    );
  }

  /** @param {number} line */
  goTo(line) {
    const { doc } = this.#view.state;
    this.#view.dispatch({ selection: { anchor: doc.line(Math.min(line, doc.lines)).to }, scrollIntoView: true });
    this.#view.focus();
  }

  /**
   * @param {string} insert
   * @param {import("@codemirror/state").Annotation<unknown>} annotations
   */
  #replace(insert, annotations) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert }, annotations });
  }
}
