import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { toLink } from "../../session/link";
import { lastingLink } from "../../session/live/address";
import type { RunWorkspace } from "../../session/workspace";
import { reasonOf } from "../../sources/engine";
import { clockTime } from "../../state/words";
import "./share.css";

/** Some chat and mail programs cut a longer link. */
const longLink = 8000;

export function Share({ workspace }: { workspace: RunWorkspace }): JSX.Element {
  const [link, setLink] = useState<{ url: string; digest?: string; hasStandIns: boolean }>();
  const [status, setStatus] = useState("");
  const selection = workspace.player.selection.value;
  const lasting = link && lastingLink(link.url);
  const copy = async (url: string): Promise<void> => {
    try {
      await navigator.clipboard.writeText(url);
      setStatus("✓ Copied to the clipboard.");
    } catch {
      setStatus("The browser would not copy it. Select the link and copy it yourself.");
    }
  };
  useEffect(() => {
    void workspace.share().then(
      async (saved) => {
        // The address is left alone: a link names one moment of one branch, and the run goes on.
        const url = new URL(`#${await toLink(saved)}`, location.href).href;
        const hasStandIns = saved.branches.some(({ inputs }) => inputs.some((input) => "standIns" in input));
        setLink({ url, digest: saved.digest, hasStandIns });
        await copy(url);
      },
      (error: unknown) => setStatus(`No link could be made: ${reasonOf(error)}.`),
    );
  }, [workspace]);

  return (
    <div class="share">
      <p>
        This link opens the run at {clockTime(workspace.player.cursor.value)}
        {selection && ", with what you have selected"}. It holds every command, key and value of this branch. Nothing is
        sent to a server.
      </p>
      {workspace.live && (
        <p>
          It replays your program’s requests with no program present. Their passwords and unknown tokens have stand-ins.
        </p>
      )}
      {link?.hasStandIns && (
        <p>
          A password that you typed only at a prompt is not in it. A stand-in takes its place, and the terminal names
          that when it next asks.
        </p>
      )}
      <LinkField label="Link" url={link?.url} onCopy={copy} isPrimary />
      {lasting && (
        <>
          <p>
            That link works only while <code>raftarium up</code> runs. This one opens later, on any machine that runs{" "}
            <code>raftarium serve</code>:
          </p>
          <LinkField label="Lasting address" url={lasting} onCopy={copy} />
        </>
      )}
      <p aria-live="polite">{status}</p>
      {link && link.url.length > longLink && (
        <p>It has {link.url.length} characters, and some programs would cut it. A saved run has no such limit.</p>
      )}
      <p class="muted share-digest">
        Digest: <code>{link?.digest}</code>
      </p>
    </div>
  );
}

interface LinkFieldProps {
  label: string;
  url?: string;
  isPrimary?: boolean;
  onCopy(url: string): Promise<void>;
}

function LinkField({ label, url, isPrimary, onCopy }: LinkFieldProps): JSX.Element {
  return (
    <div class="share-link">
      <input readOnly aria-label={label} value={url} onFocus={({ currentTarget }) => currentTarget.select()} />
      <button
        type="button"
        class={isPrimary ? "primary" : undefined}
        aria-label={isPrimary ? undefined : `Copy the ${label.toLowerCase()}`}
        disabled={!url}
        onClick={() => url && void onCopy(url)}
      >
        Copy
      </button>
    </div>
  );
}
