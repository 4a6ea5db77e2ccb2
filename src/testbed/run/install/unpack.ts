import { createReadStream, createWriteStream } from "node:fs";
import { posix } from "node:path";
import { pipeline } from "node:stream/promises";

/**
 * Writes one member of a tar archive to `target`, and says whether it was there or an image layer's whiteout removes it.
 * No name from the archive is ever used as a path; one that tries to leave its root is refused all the same.
 */
export async function unpackOne(
  archive: string,
  member: string,
  target: string,
): Promise<"found" | "absent" | "removed"> {
  const { Parser } = await import("tar");
  const escapes = (path: string): boolean => path.split("/").includes("..");
  let outcome: "found" | "absent" | "removed" = "absent";
  let problem: string | undefined;
  let written = Promise.resolve();
  const parser = new Parser({
    strict: true,
    onReadEntry(entry) {
      const { type, linkpath = "" } = entry;
      const path = posix.normalize(`/${entry.path}`).slice(1);
      const linked = type === "SymbolicLink" ? posix.join(posix.dirname(path), linkpath) : linkpath;
      const shown = JSON.stringify(entry.path.slice(0, 200));
      if (escapes(entry.path)) problem ??= `its entry ${shown} points outside the archive`;
      else if (escapes(linked)) problem ??= `its entry ${shown} is a link to outside the archive`;
      else if (path === member && linkpath) problem ??= `its entry ${shown} is a link, not a file`;
      else if (path === member && outcome === "found") problem ??= `it holds ${shown} twice`;
      else if (path === member && type !== "Directory") {
        outcome = "found";
        written = pipeline(entry, createWriteStream(target, { mode: 0o755 }));
        // A file that cannot be written must not stall the reader.
        return void written.catch(() => entry.resume());
      } else if (outcome === "absent" && (path === `.wh.${member}` || path === ".wh..wh..opq"))
        outcome = "removed";
      entry.resume();
    },
  });
  await new Promise((resolve, reject) => {
    let isClosed = false;
    parser.on("eof", () => (isClosed = true)).on("end", resolve);
    // To the library, an archive that is closed before any entry is none. Docker's empty layer is such a one.
    parser.on(
      "error",
      (error: Error) => (isClosed && /Unrecognized archive/.test(error.message)) || reject(error),
    );
    createReadStream(archive).on("error", reject).pipe(parser);
  });
  await written;
  if (problem) throw new Error(problem);
  return outcome;
}
