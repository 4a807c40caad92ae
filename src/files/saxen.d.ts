declare module "saxen" {
  type Decode = (text: string) => string;

  export class Parser {
    on(
      event: "openTag",
      hook: (name: string, attributes: () => Record<string, string>, decode: Decode) => void,
    ): this;
    on(event: "closeTag" | "cdata", hook: (value: string) => void): this;
    on(event: "text", hook: (text: string, decode: Decode) => void): this;
    write(xml: string): this;
    end(): void;
  }
}
