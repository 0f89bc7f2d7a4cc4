// JupyterLab as the pages use it, in terms of its own published types.

import type { ISharedCell, ISharedNotebook } from "@jupyter/ydoc";
import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ISessionContext } from "@jupyterlab/apputils";
import type { CodeEditor } from "@jupyterlab/codeeditor";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { IOutputAreaModel } from "@jupyterlab/outputarea";
import type { Contents, Terminal } from "@jupyterlab/services";
import type { IFrame } from "@jupyterlab/ui-components";
import type { Widget } from "@lumino/widgets";

declare global {
  type Lab = JupyterFrontEnd;

  interface Window {
    /** JupyterLab sets this once it has started. */
    jupyterapp?: Lab;
  }

  /** Only a notebook has cells. */
  type DocumentContext = DocumentRegistry.Context & { model: { sharedModel: Partial<SharedNotebook> } };
  type SharedNotebook = Pick<ISharedNotebook, "cells" | "metadata" | "nbformat" | "nbformat_minor">;
  type SharedCell = ISharedCell;

  /** What the pages use of a context beyond its public type. Each is in olympiad/staff/check/inside/page.py. */
  interface ContextInternals {
    _raiseConflict(theirs: Contents.IModel, mine: Partial<Contents.IModel>): Promise<Contents.IModel>;
    _handleError(error: Error, title: string): Promise<void>;
    _updateContentsModel(model: Contents.IModel): void;
    saveState: { emit(state: DocumentRegistry.SaveState): void };
  }

  /** A tab: a document, a console, a terminal or a side bar. */
  interface OpenWidget extends Widget {
    context?: DocumentContext;
    content?: Content;
    sessionContext?: ISessionContext;
  }

  /** What a tab holds: a notebook's cells, an editor, a terminal or a frame. */
  interface Content extends Widget, Partial<Pick<IFrame, "sandbox" | "url">> {
    widgets?: readonly { editor?: CodeEditor.IEditor | null; model?: { outputs?: IOutputAreaModel } }[];
    editor?: CodeEditor.IEditor | null;
    session?: Partial<Terminal.ITerminalConnection>;
  }
}
