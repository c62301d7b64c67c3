import type { JSX } from "preact";
import type { Scene } from "../../session/scene";
import type { Subject } from "../../state/moments";
import { countUpTo } from "../../state/timed";

/** The newest request, if it was denied before it could become an entry and no entry has come since. */
export function latestDenial({ history, time }: Scene): Subject | undefined {
  const { all } = history.exchanges;
  const { request, reply, entry } = all[countUpTo(all, time) - 1] ?? {};
  if (!request || request.background || entry || !reply?.denied || reply.t > time) return undefined;
  const newestEntry = history.entries[countUpTo(history.entries, time) - 1];
  return newestEntry && newestEntry.t > reply.t ? undefined : { request: request.id };
}

/** Who asked, if authentication named anybody. */
export function AskedBy({ user }: { user: string | undefined }): JSX.Element | null {
  if (!user) return null;
  return (
    <p class="summary">
      Asked by the user <strong>{user}</strong>.
    </p>
  );
}

interface DenialProps {
  /** The engine's reason. It may start with a user's name, so its case stays as it is. */
  why: string;
  /** Where the check was made, as a sentence. */
  where?: string;
}

export function Denial({ why, where }: DenialProps): JSX.Element {
  return (
    <div class="callout">
      <h3>✕ Denied: {why}</h3>
      {where && <p>{where}</p>}
    </div>
  );
}
