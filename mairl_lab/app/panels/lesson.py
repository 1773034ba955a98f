"""The strip in which a lesson runs. A lesson's words are escaped here, and so stay text."""

from html import escape

from ...pictures import html, svg
from ..state.guide import Guide
from .panel import Panel


def lesson_strip(lab: Panel, guide: Guide) -> None:
    actions = {
        "guess": lambda choice: setattr(guide, "guess", int(choice)),
        "do": lambda _: guide.do_it(),
        "go": lambda index: guide.go_to(int(index)),
        "end": lambda _: guide.end(),
    }
    lab.markup(lambda: _strip(guide), "ml-lesson", actions)


def _strip(guide: Guide) -> str:
    lesson, step = guide.lesson, guide.step
    if not lesson or not step:
        return ""
    heading = f"<b>{escape(lesson.title)}, {guide.index + 1} of {len(lesson.steps)}.</b> {escape(step.question)}"
    buttons = ""
    if guide.guess is None:
        choices = (html.button(words, "Predict this", "guess", n) for n, words in enumerate(step.choices, 1))
        middle = svg.element("nav", "".join(choices), aria_label="Your prediction")
    elif not guide.outcome:
        said = html.paragraph(f"You said: {step.choices[guide.guess - 1]}.", "ml-quiet")
        middle = f"<div>{said}<b>{escape(step.task)}</b></div>"
        buttons = html.button("Do it for me", "Let the lab carry out this task", "do")
    else:
        held, explanation = guide.outcome
        verdict = "As you predicted." if guide.guess == step.answer else f"In fact: {step.choices[step.answer - 1]}."
        if held:
            middle = f"<p><b>{escape(verdict)}</b> {escape(explanation)}</p>"
        else:
            middle = html.paragraph("Your result is not the usual one for this step. Something else may have changed.")
            buttons = html.button("Try again", "Begin this lesson again", "go", 0)
        last = guide.index + 1 == len(lesson.steps)
        buttons += html.button("Finish" if last else "Next", "Go on", "go", guide.index + 1, "ml-primary")
    return f"<p>{heading}</p>{middle}<nav>{buttons}{html.button('×', 'Leave the lesson', 'end')}</nav>"
