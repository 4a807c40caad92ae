/** The studio's names for what the commands' messages call by a flag. */
const FIELDS: Record<string, string> = {
  interval: "Time between frames",
  sown: "Time of sowing",
  germinated: "Germinated means",
  control: "Control treatment",
  seeds: "Seeds sown per dish",
  dishes: "Dishes in each photo",
  regions: "Dish regions",
  "one-look": "Photographed only once",
};

export function inStudioWords(message: string): string {
  return message
    .replace(/^plumule-studio\/design\.csv(?::(\d+))?/, (_, line?: string) =>
      line ? `Design sheet, row ${Number(line) - 1}` : "Design sheet",
    )
    .replace(/,? or (list their times with )?--times,?/, ",")
    .replace(",.", ".")
    .replace(/(?:--|^option )([a-z-]+)/gm, (flag, name: string) =>
      Object.hasOwn(FIELDS, name) ? `“${FIELDS[name]}”` : flag,
    );
}

export function baseName(photo: string): string {
  return photo.slice(photo.lastIndexOf("/") + 1);
}

export function durationText(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const parts =
    hours > 0 ? [`${hours} h`, `${minutes} min`] : [`${minutes} min`, `${whole % 60} s`];
  return parts.filter((part) => !part.startsWith("0")).join(" ") || "0 s";
}
