// Fields and tuning by name. The worker has them, so what is asked in one frame is answered from the next on.
import type { Question } from './messages';

export class Readings {
    private asked = new Map<string, Question>();
    private sent: string[] = [];
    private known = new Map<string, number[]>();

    field(id: number, name: string): number[] {
        this.asked.set(`${id} ${name}`, { id, name });
        return this.known.get(`${id} ${name}`) ?? [];
    }

    tuning(key: string): number | undefined {
        return this.field(0, key).at(0);
    }

    takeQuestions(): Question[] {
        const { asked } = this;
        this.asked = new Map();
        this.sent = [...asked.keys()];
        return [...asked.values()];
    }

    takeAnswers(answers: number[][]): void {
        this.known = new Map(this.sent.map((key, i) => [key, answers[i]]));
    }
}
