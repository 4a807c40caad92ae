import { strToU8, zipSync } from "fflate";

const RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const link = (id, kind, target) =>
  `<Relationship Id="${id}" Type="${RELATIONSHIPS}/${kind}" Target="${target}"/>`;

/** The XML of a workbook with one sheet. Style 1 is a date, 2 a duration and 3 a number with a unit. */
export function workbookParts(rows, { strings = "", properties = "" } = {}) {
  return {
    "xl/workbook.xml": `<workbook xmlns:r="${RELATIONSHIPS}"><workbookPr ${properties}/><sheets><sheet name="Data" sheetId="1" r:id="a"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${link("a", "worksheet", "/xl/worksheets/sheet1.xml")}${link("b", "sharedStrings", "sharedStrings.xml")}${link("c", "styles", "styles.xml")}</Relationships>`,
    "xl/sharedStrings.xml": `<sst>${strings}</sst>`,
    "xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/><numFmt numFmtId="165" formatCode="[Red]0.0&quot; days&quot;"/></numFmts><cellXfs>${[0, 14, 164, 165].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`,
    "xl/worksheets/sheet1.xml": `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
  };
}

export function zipped(parts, level = 1) {
  const entries = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level }));
}
