/// <reference lib="dom" />
/** The size of the graph's picture, and the part of it that is in view. */

export interface View {
  /** Without one, the picture fits its frame. */
  scale?: number;
  left: number;
  top: number;
}

const [SMALLEST, LARGEST] = [0.05, 3];
const FRAME_HEIGHT = 0.7; // of the window's

export class Zoom {
  private readonly width: number;
  private readonly height: number;
  private scale: number | undefined;

  constructor(
    private readonly frame: HTMLElement,
    private readonly picture: SVGSVGElement,
    view: View,
  ) {
    ({ width: this.width, height: this.height } = picture.viewBox.baseVal);
    this.scale = view.scale;
    this.draw();
    frame.scrollTo(view.left, view.top);
  }

  get view(): View {
    return { scale: this.scale, left: this.frame.scrollLeft, top: this.frame.scrollTop };
  }

  private get shownScale(): number {
    const room = FRAME_HEIGHT * window.innerHeight;
    return this.scale ?? Math.min(1, this.frame.offsetWidth / this.width, room / this.height);
  }

  draw(): void {
    this.frame.style.maxHeight = `${String(100 * FRAME_HEIGHT)}vh`;
    this.picture.style.width = `${String(Math.floor(this.width * this.shownScale))}px`;
    this.picture.style.height = `${String(Math.floor(this.height * this.shownScale))}px`;
  }

  fit(): void {
    this.scale = undefined;
    this.draw();
  }

  /** What is under the pointer stays there; with no pointer, what is in the middle. */
  by(factor: number, pointer?: MouseEvent): void {
    const box = this.frame.getBoundingClientRect();
    const x = pointer ? pointer.clientX - box.left : box.width / 2;
    const y = pointer ? pointer.clientY - box.top : box.height / 2;
    const [before, { left, top }] = [this.shownScale, this.view];
    this.scale = Math.min(LARGEST, Math.max(SMALLEST, before * factor));
    this.draw();
    const growth = this.scale / before;
    this.frame.scrollTo((left + x) * growth - x, (top + y) * growth - y);
  }
}
